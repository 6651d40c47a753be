#include "engine/device/device_engine.h"

#include "engine/device/ledger.h"
#include "engine/device/spectrum_store.h"

enum { MULTIPLY_STEPS = 2 };

/* A transfer from the device, and what the ledger says of it. */
typedef struct {
    transfer transfer;
    balance balance;
} readout;

typedef struct {
    device_core core;
    spectrum_store store;
    ledger *ledger;                     /* NULL if the request skips the exact check */
    cl_mem registers[ENGINE_REGISTERS]; /* each made on first use, as are the transfers */
    transfer upload;
    readout snapshots[ENGINE_SNAPSHOTS], status_only;
} device_engine;

static device_engine *own(engine *e) { return (device_engine *)e; }

static cl_mem register_buffer(device_engine *e, unsigned reg) {
    if (!e->registers[reg])
        e->registers[reg] = session_buffer(&e->core.session, e->core.image_bytes, NULL);
    return e->registers[reg];
}

static void load(engine *public, unsigned reg, const mpz_t value) {
    device_engine *e = own(public);
    cl_mem buffer = register_buffer(e, reg);
    if (!transfer_prepare(&e->core, &e->upload, true)) return;
    words_from_residue(e->core.transform.layout, e->upload.image, value);
    if (e->ledger)
        ledger_load(e->ledger, reg, words_sum(e->core.transform.layout, e->upload.image, value));
    transfer_send(&e->core, &e->upload, buffer);
}

static void copy(engine *public, unsigned reg, unsigned from) {
    device_engine *e = own(public);
    if (reg == from) return;
    ledger_copy(e->ledger, reg, from);
    session_copy(&e->core.session, register_buffer(e, reg), register_buffer(e, from),
                 e->core.image_bytes);
}

static void run_squarings(device_engine *e, squaring_run run, uint32_t times) {
    if (times > 0) transform_begin(&e->core.transform, &run);
    while (times > 0 && !e->core.session.failed) {
        const uint32_t batch = SMALLER(times, pacer_batch_size(&e->core.pacer));
        times -= batch;
        const uint32_t inner = times > 0 ? batch : batch - 1;
        if (inner > 0) transform_square(&e->core.transform, &run, inner);
        if (times == 0) transform_square_and_end(&e->core.transform, &run);
        pacer_add(&e->core.pacer, batch);
    }
    e->core.public.squaring_seconds = e->core.pacer.step_seconds;
}

static void square(engine *e, unsigned reg, uint32_t times) {
    ledger_square(own(e)->ledger, reg, times);
    run_squarings(own(e), (squaring_run){.reg = register_buffer(own(e), reg)}, times);
}

static void square_minus_two(engine *e, unsigned reg, uint32_t times, uint32_t shift) {
    ledger_square_minus_two(own(e)->ledger, reg, times, shift);
    const squaring_run run = {
        .reg = register_buffer(own(e), reg), .minus_two = true, .shift = shift};
    run_squarings(own(e), run, times);
}

static void multiply(engine *public, unsigned reg, unsigned factor) {
    device_engine *e = own(public);
    ledger_multiply(e->ledger, reg, factor);
    transform_multiply(&e->core.transform, register_buffer(e, reg), register_buffer(e, factor));
    pacer_add_piece(&e->core.pacer, MULTIPLY_STEPS);
}

static void square_and_triple(engine *e, unsigned reg, uint32_t times, const mpz_t bits) {
    ledger_square_and_triple(own(e)->ledger, reg, times, bits);
    const squaring_run run = {
        .reg = register_buffer(own(e), reg), .triplings = bits, .bits_left = times};
    run_squarings(own(e), run, times);
}

static void store(engine *e, uint32_t slot, unsigned reg) {
    ledger_store(own(e)->ledger, slot, reg);
    store_put(&own(e)->store, slot, register_buffer(own(e), reg));
    pacer_add_piece(&own(e)->core.pacer, 1);
}

static void multiply_by_stored(engine *e, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept) {
    ledger_multiply_by_stored(own(e)->ledger, reg, factor, less, kept);
    store_multiply(&own(e)->store, register_buffer(own(e), reg), factor, less, kept);
    pacer_add_piece(&own(e)->core.pacer, MULTIPLY_STEPS);
}

static void convolve(engine *e, const convolution *c) {
    ledger_convolve(own(e)->ledger, c);
    store_convolve(&own(e)->store, c, &own(e)->core.pacer);
}

static void recall(engine *e, unsigned reg, uint32_t output) {
    ledger_recall(own(e)->ledger, reg, output);
    store_recall(&own(e)->store, register_buffer(own(e), reg), output);
    pacer_add_piece(&own(e)->core.pacer, 1);
}

static void start_reading(device_engine *e, readout *r, unsigned reg, bool with_image) {
    cl_mem buffer = register_buffer(e, reg);
    if (!transfer_prepare(&e->core, &r->transfer, with_image)) return;
    /* Its last balance, if nobody wanted that. */
    sum_log_settle(&e->core.transform.sums, r->transfer.sum_pages);
    ledger_balance(e->ledger, reg, &r->balance);
    transfer_request(&e->core, &r->transfer, buffer);
}

static void snapshot(engine *public, unsigned which, unsigned reg) {
    device_engine *e = own(public);
    start_reading(e, &e->snapshots[which], reg, true);
}

static engine_report judge(device_engine *e, readout *r) {
    return transfer_judge(&e->core, &r->transfer, &r->balance.mismatch);
}

static engine_report collect(engine *public, unsigned which, mpz_t value) {
    device_engine *e = own(public);
    readout *r = &e->snapshots[which];
    engine_report report = judge(e, r);
    if (report.cause != ENGINE_FINE) return report;
    words_to_residue(e->core.transform.layout, value, r->transfer.image);
    if (e->ledger &&
        words_sum(e->core.transform.layout, r->transfer.image, value) != r->balance.sum)
        report.cause = ENGINE_WRONG_SUM;
    return report;
}

static engine_report read_window(engine *public, unsigned which, uint32_t first_bit, mpz_t bits) {
    device_engine *e = own(public);
    const engine_report report = judge(e, &e->snapshots[which]);
    if (report.cause == ENGINE_FINE)
        words_to_window(e->core.transform.layout, bits, e->snapshots[which].transfer.image,
                        first_bit, WINDOW_BITS);
    return report;
}

static engine_report wait(engine *public) {
    device_engine *e = own(public);
    start_reading(e, &e->status_only, 0, false);
    pacer_drain(&e->core.pacer);
    return judge(e, &e->status_only);
}

static void close_engine(engine *public) {
    device_engine *e = own(public);
    pacer_drain(&e->core.pacer);
    session_await(&e->core.session, &e->upload.mark, 0);
    for (size_t i = 0; i < ENGINE_SNAPSHOTS; i++)
        session_await(&e->core.session, &e->snapshots[i].transfer.mark, 0);
    store_close(&e->store);
    core_close(&e->core);
    ledger_close(e->ledger);
    free(e);
}

device_core *device_engine_create(const engine_request *request, const device_info *device,
                                  const plan_limits *limits, const device_plan *plan) {
    static const engine_ops OPS = {load,     copy,        square,  square_minus_two,
                                   multiply, snapshot,    collect, read_window,
                                   wait,     close_engine};
    static const factoring_ops FACTORING_OPS = {square_and_triple, store, multiply_by_stored,
                                                convolve, recall};
    const engine_problem *problem = &request->problem;
    /* A CPU's driver builds each kernel only when it is first used. */
    const bool is_lean = problem->only_squares && (problem->is_brief || device->is_gpu);
    const kernel_set kernels = problem->slots ? FACTORING_KERNELS
                               : is_lean      ? SQUARING_KERNELS
                                              : TESTING_KERNELS;
    device_engine *e = allocate(1, sizeof *e);
    e->core.public = (engine){
        .ops = &OPS, .only_squares = is_lean, .factoring = problem->slots ? &FACTORING_OPS : NULL};
    if (limits->checks_sums)
        e->ledger = ledger_open(layout_of(plan, problem->modulus.exponent), problem->slots);
    core_open(&e->core, request, device, limits, plan, kernels, ledger_as_reader(e->ledger));
    e->core.public.about.device_bytes = transform_bytes(plan, problem->registers) +
                                        STORE_PIECES * store_piece_bytes(plan, problem->slots);
    if (problem->slots) store_open(&e->store, &e->core.transform, limits, problem->slots);
    return &e->core;
}
