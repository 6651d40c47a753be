#include "engine/device/device_engine.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "engine/arithmetic/lengths.h"
#include "engine/device/spectrum_store.h"
#include "engine/device/transform.h"
#include "engine/gmp_engine.h"
#include "kernels/status.h"
#include "opencl/pacer.h"
#include "opencl/program.h"

#include <math.h>
#include <string.h>

enum { CHECK_STEPS = 3, MULTIPLY_STEPS = 2, CHECKSUM_THREADS = 32, CHECKSUM_GROUPS_PER_UNIT = 8 };

/* Host memory that a queued transfer may be using, until its mark. */
typedef struct {
    void *image;
    device_status *status;
    cl_uint2 challenge; /* kernels/device/checksum.cl */
    size_t sum_pages;   /* of the log, which its balance waits for */
    balance balance;
    cl_event mark;
} transfer;

typedef struct {
    engine public;
    session session;
    transform transform;
    spectrum_store store;
    ledger *ledger; /* NULL if the request skips the exact check */
    pacer pacer;
    size_t register_bytes;
    cl_mem registers[ENGINE_REGISTERS]; /* each made on first use, as are the transfers */
    transfer upload, snapshots[ENGINE_SNAPSHOTS], status_only;
} device_engine;

static device_engine *own(engine *e) { return (device_engine *)e; }

static cl_mem register_buffer(device_engine *e, unsigned reg) {
    if (!e->registers[reg])
        e->registers[reg] = session_buffer(&e->session, e->register_bytes, NULL);
    return e->registers[reg];
}

/* Returns false if the session has failed. */
static bool prepare_transfer(device_engine *e, transfer *t, bool with_image) {
    session_await(&e->session, &t->mark, 0);
    if (!t->status) t->status = session_pinned(&e->session, sizeof *t->status);
    if (!t->image && with_image) t->image = session_pinned(&e->session, e->register_bytes);
    return !e->session.failed;
}

/* The sums of kernels/device/checksum.cl. */
static cl_uint2 checksum_of(const device_engine *e, const void *image) {
    const uint32_t count = (uint32_t)(e->register_bytes / sizeof(uint32_t));
    uint32_t sum = 0, weighted_sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const uint8_t *)image + i * sizeof word, sizeof word);
        sum += word;
        weighted_sum += word * i;
    }
    return (cl_uint2){{sum, weighted_sum}};
}

static void add_device_checksum(device_engine *e, cl_mem buffer, size_t size, cl_uint2 offset) {
    const cl_uint count = (cl_uint)(size / sizeof(cl_uint));
    const device_info *device = &e->session.device;
    LAUNCH(&e->session, e->transform.kernels.checksum,
           device->is_gpu ? device->compute_units * CHECKSUM_GROUPS_PER_UNIT : 1,
           device->is_gpu ? CHECKSUM_THREADS : 1, ARGUMENT(buffer), ARGUMENT(count),
           ARGUMENT(offset), ARGUMENT(e->transform.status));
}

static void load(engine *public, unsigned reg, const mpz_t value) {
    device_engine *e = own(public);
    cl_mem buffer = register_buffer(e, reg);
    if (!prepare_transfer(e, &e->upload, true)) return;
    words_from_residue(e->transform.layout, e->upload.image, value);
    if (e->ledger)
        ledger_load(e->ledger, reg, words_sum(e->transform.layout, e->upload.image, value));
    session_write(&e->session, buffer, e->upload.image, e->register_bytes);
    e->upload.mark = session_mark(&e->session);
    add_device_checksum(e, buffer, e->register_bytes, checksum_of(e, e->upload.image));
}

static void copy(engine *public, unsigned reg, unsigned from) {
    device_engine *e = own(public);
    if (reg == from) return;
    ledger_copy(e->ledger, reg, from);
    session_copy(&e->session, register_buffer(e, reg), register_buffer(e, from), e->register_bytes);
}

static void run_squarings(device_engine *e, squaring_run run, uint32_t times) {
    if (times > 0) transform_begin(&e->transform, &run);
    while (times > 0 && !e->session.failed) {
        const uint32_t batch = SMALLER(times, pacer_batch_size(&e->pacer));
        times -= batch;
        const uint32_t inner = times > 0 ? batch : batch - 1;
        if (inner > 0) transform_square(&e->transform, &run, inner);
        if (times == 0) transform_square_and_end(&e->transform, &run);
        pacer_add(&e->pacer, batch);
    }
    e->public.squaring_seconds = e->pacer.step_seconds;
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
    transform_multiply(&e->transform, register_buffer(e, reg), register_buffer(e, factor));
    pacer_add_piece(&e->pacer, MULTIPLY_STEPS);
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
    pacer_add_piece(&own(e)->pacer, 1);
}

static void multiply_by_stored(engine *e, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept) {
    ledger_multiply_by_stored(own(e)->ledger, reg, factor, less, kept);
    store_multiply(&own(e)->store, register_buffer(own(e), reg), factor, less, kept);
    pacer_add_piece(&own(e)->pacer, MULTIPLY_STEPS);
}

static void convolve(engine *e, const convolution *c) {
    ledger_convolve(own(e)->ledger, c);
    store_convolve(&own(e)->store, c, &own(e)->pacer);
}

static void recall(engine *e, unsigned reg, uint32_t output) {
    ledger_recall(own(e)->ledger, reg, output);
    store_recall(&own(e)->store, register_buffer(own(e), reg), output);
    pacer_add_piece(&own(e)->pacer, 1);
}

/* Reads the log of sums, the register if it is wanted, and then the status. Zeros, ones or an
 * earlier answer cannot pass for the device's, since they would not fit this challenge. */
static void start_reading(device_engine *e, transfer *t, unsigned reg, bool with_image) {
    cl_mem buffer = register_buffer(e, reg);
    if (!prepare_transfer(e, t, with_image)) return;
    sum_log_settle(&e->transform.sums, t->sum_pages); /* its last balance, if nobody wanted that */
    ledger_balance(e->ledger, reg, &t->balance);
    t->sum_pages = sum_log_send(&e->transform.sums);
    const uint64_t challenge = host_random();
    t->challenge = (cl_uint2){{(cl_uint)challenge, (cl_uint)(challenge >> 32)}};
    add_device_checksum(e, buffer, with_image ? e->register_bytes : 0, t->challenge);
    if (with_image) session_read(&e->session, t->image, buffer, e->register_bytes);
    session_read(&e->session, t->status, e->transform.status, sizeof *t->status);
    session_clear(&e->session, e->transform.status, sizeof *t->status);
    t->mark = session_mark(&e->session);
}

static void snapshot(engine *public, unsigned which, unsigned reg) {
    device_engine *e = own(public);
    start_reading(e, &e->snapshots[which], reg, true);
}

static engine_report judge(device_engine *e, transfer *t) {
    session_await(&e->session, &t->mark, 0);
    sum_log_settle(&e->transform.sums, t->sum_pages);
    if (e->session.failed) {
        e->public.why = e->session.why;
        return (engine_report){.cause = ENGINE_LOST};
    }
    const device_status status = *t->status;
    const cl_uint2 sums = t->image ? checksum_of(e, t->image) : (cl_uint2){{0, 0}};
    if (sums.s[0] - t->challenge.s[0] != status.checksum[0] ||
        sums.s[1] - t->challenge.s[1] != status.checksum[1])
        return (engine_report){.cause = ENGINE_BAD_TRANSFER};
    if (status.wait_expired) return (engine_report){.cause = ENGINE_WAIT_EXPIRED};

    const double roundoff = e->transform.plan.numbers->roundoff(status.roundoff);
    const engine_cause cause = !isfinite(roundoff)                ? ENGINE_INVALID_DATA
                               : roundoff > ENGINE_ROUNDOFF_LIMIT ? ENGINE_ROUNDOFF
                               : status.overflow                  ? ENGINE_OVERFLOW
                               : t->balance.mismatch              ? ENGINE_WRONG_SUM
                                                                  : ENGINE_FINE;
    return (engine_report){cause, fmin(roundoff, 0.5),
                           ((uint64_t)sums.s[1] << 32 | sums.s[0]) ^ t->balance.mismatch};
}

static engine_report collect(engine *public, unsigned which, mpz_t value) {
    device_engine *e = own(public);
    transfer *t = &e->snapshots[which];
    engine_report report = judge(e, t);
    if (report.cause != ENGINE_FINE) return report;
    words_to_residue(e->transform.layout, value, t->image);
    if (e->ledger && words_sum(e->transform.layout, t->image, value) != t->balance.sum)
        report.cause = ENGINE_WRONG_SUM;
    return report;
}

static engine_report read_window(engine *public, unsigned which, uint32_t first_bit, mpz_t bits) {
    device_engine *e = own(public);
    const engine_report report = judge(e, &e->snapshots[which]);
    if (report.cause == ENGINE_FINE)
        words_to_window(e->transform.layout, bits, e->snapshots[which].image, first_bit,
                        WINDOW_BITS);
    return report;
}

static engine_report wait(engine *public) {
    device_engine *e = own(public);
    start_reading(e, &e->status_only, 0, false);
    pacer_drain(&e->pacer);
    return judge(e, &e->status_only);
}

static void close_engine(engine *public) {
    device_engine *e = own(public);
    pacer_drain(&e->pacer);
    session_await(&e->session, &e->upload.mark, 0);
    for (size_t i = 0; i < ENGINE_SNAPSHOTS; i++)
        session_await(&e->session, &e->snapshots[i].mark, 0);
    store_close(&e->store);
    transform_close(&e->transform);
    session_close(&e->session);
    ledger_close(e->ledger);
    free(e);
}

/* Times longer and longer runs. The first is not counted: some drivers finish building there.
 * On a plan from the cache, this is also the probe of whether its groups can wait today. */
static bool measure_speed(device_engine *e, engine_report *report, failure *why) {
    for (uint32_t steps = 2;; steps *= 4) {
        const double start = clock_seconds();
        square(&e->public, 0, steps);
        *report = wait(&e->public);
        if (!engine_report_check(&e->public, *report, why)) return false;
        const double elapsed = clock_seconds() - start;
        e->public.squaring_seconds = e->pacer.step_seconds = elapsed / steps;
        if (steps > 2 && elapsed > 0.002) return true;
    }
}

static bool check_against_gmp(device_engine *e, engine_report *report, failure *why) {
    if (!oracle_check(&e->public, CHECK_STEPS, host_random(), report, why)) return false;
    failure not_saved;
    if (!program_save_in_cache(&e->transform.program, &not_saved) ||
        !program_record_as_checked(&e->transform.program, &not_saved))
        log_note("the kernels will be built again next time: %s", not_saved.text);
    return true;
}

static engine_kind other_kind(engine_kind kind, const device_info *device) {
    engine_kind kinds[ENGINE_KINDS] = {ENGINE_AUTOMATIC};
    arithmetic_kinds(device->has_fp64, kinds);
    return kinds[kinds[0] == kind];
}

static device_engine *create(const engine_request *request, const device_info *device,
                             const plan_limits *limits, const device_plan *plan) {
    static const engine_ops OPS = {load,     copy,        square,  square_minus_two,
                                   multiply, snapshot,    collect, read_window,
                                   wait,     close_engine};
    static const factoring_ops FACTORING_OPS = {square_and_triple, store, multiply_by_stored,
                                                convolve, recall};
    /* A CPU's driver builds each kernel only when it is first used. */
    const bool is_lean =
        request->problem.only_squares && (request->problem.is_brief || device->is_gpu);
    const kernel_set kernels = request->problem.slots ? FACTORING_KERNELS
                               : is_lean              ? SQUARING_KERNELS
                                                      : TESTING_KERNELS;
    device_engine *e = allocate(1, sizeof *e);
    e->public = (engine){.ops = &OPS,
                         .only_squares = is_lean,
                         .factoring = request->problem.slots ? &FACTORING_OPS : NULL,
                         .modulus = request->problem.modulus};
    e->public.about = (engine_description){
        .kind = plan->numbers->kind,
        .other_kind = other_kind(plan->numbers->kind, device),
        .length = plan_length(plan),
        .can_lengthen = length_safer_than(plan->numbers, plan_length(plan),
                                          request->problem.modulus.exponent) != 0,
        .never_waits = plan->form == PLAN_PORTABLE,
        .device_bytes = transform_bytes(plan, request->problem.registers) +
                        STORE_PIECES * store_piece_bytes(plan, request->problem.slots),
        .traffic_bytes = plan_traffic(plan),
        .trips = plan_trips(plan),
        .device = device->name,
        .pci_address = device->pci_address,
        .plan = plan_text(plan)};
    session_open(&e->session, device);
    auto_free char *source = source_of_plan(plan, limits, kernels);
    program built;
    program_open(&built, &e->session, source, source_options(plan, limits).text);
    e->public.about.is_newly_built = !built.is_cached;
    if (limits->checks_sums)
        e->ledger = ledger_open(request->problem.modulus.exponent, plan_length(plan),
                                request->problem.slots);
    transform_open(&e->transform, &e->session, plan, limits, request->problem.modulus.exponent,
                   built, kernels, e->ledger);
    if (request->problem.slots)
        store_open(&e->store, &e->transform, limits, request->problem.slots);
    e->register_bytes = layout_register_bytes(e->transform.layout);
    e->pacer = (pacer){
        .session = &e->session, .polite_steps = request->preferences.polite, .step_seconds = 0.01};
    return e;
}

static engine *start(const engine_request *request, const device_info *device,
                     const plan_limits *limits, const device_plan *plan, bool *has_passed_before,
                     engine_report *report, failure *why) {
    /* A length that was forced too short is checked on an exponent that it can hold. */
    engine_request checked = *request;
    checked.problem.modulus.exponent = length_exponent_at_most(plan->numbers, plan_length(plan),
                                                               request->problem.modulus.exponent);
    device_engine *e = create(&checked, device, limits, plan);
    bool ready = !e->session.failed || fail(why, "%s", e->session.why.text);
    *has_passed_before = ready && program_is_checked(&e->transform.program);
    if (ready && (request->preferences.recheck || !*has_passed_before))
        ready = check_against_gmp(e, report, why);
    if (ready && !modulus_equals(checked.problem.modulus, request->problem.modulus)) {
        close_engine(&e->public);
        e = create(request, device, limits, plan);
    }
    if (ready) {
        session_clear(&e->session, register_buffer(e, 0), e->register_bytes);
        ledger_load(e->ledger, 0, 0);
        if (measure_speed(e, report, why)) return &e->public;
    }
    close_engine(&e->public);
    return NULL;
}

/* If a program that has passed before miscomputes once, that says nothing against its plan. */
engine *device_engine_start(const engine_request *request, const device_info *device,
                            const plan_limits *limits, const device_plan *plan,
                            engine_report *report, failure *why) {
    bool has_passed_before = false;
    engine *e = start(request, device, limits, plan, &has_passed_before, report, why);
    if (e || !has_passed_before || request->preferences.strict || why->blame != BLAME_DEVICE ||
        report->cause == ENGINE_LOST)
        return e;
    log_note("%s while the engine started; starting it again", why->text);
    return start(request, device, limits, plan, &has_passed_before, report, why);
}
