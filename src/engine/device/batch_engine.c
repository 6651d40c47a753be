/* A step is a row pass (kernels/factoring/combine.cl) and a column pass. That leaves result k in
 * each member's matrix k, transformed but for its rows. It waits there until a later step reads it,
 * or needs the matrix; that step's row pass then takes it to its slot on the way. */
#include "engine/device/batch_engine.h"

#include "engine/device/batch_ledger.h"
#include "engine/plan/store_shape.h"

/* After the caller's slots comes one that holds 1. A value leaves its slot as a product with that.
 */
enum { OWN_SLOTS = 1 };

typedef struct {
    device_core core;
    batch_ledger *ledger;
    cl_kernel combine;
    cl_mem pieces[STORE_PIECES], registers;
    uint32_t one_slot;
    uint32_t waiting[MOST_FORMULAS]; /* the slot for which each matrix has a value, or NO_SLOT */
    uint32_t tags;                   /* a bit for each matrix, as on its latest carries */
    transfer values, status_only;
} batch_engine;

static batch_engine *own(engine *e) { return (batch_engine *)e; }

/* The portable form takes every result through a register. */
static uint32_t register_count(const device_plan *plan) {
    return plan->form == PLAN_PORTABLE ? MOST_FORMULAS : 1;
}

static uint64_t slot_bytes(const device_plan *plan) {
    return STORE_PIECES * store_piece_bytes(plan, 1);
}

uint64_t batch_bytes(const device_plan *plan, uint32_t members, uint32_t slots) {
    const word_layout layout = layout_of(plan, 0);
    const uint64_t member =
        (slots + OWN_SLOTS) * slot_bytes(plan) +
        MOST_FORMULAS * (plan_spectrum_bytes(plan) + layout_carry_bytes(layout)) +
        register_count(plan) * layout_register_bytes(layout);
    return members * member + plan_row_twiddle_bytes(plan);
}

static bool is_read(uint32_t slot, const formula *formulas, size_t count) {
    for (const formula *f = formulas; f < formulas + count; f++) {
        if (f->left == slot || f->right == slot || f->less == slot || f->other_left == slot ||
            f->other_right == slot)
            return true;
    }
    return false;
}

/* Runs the row pass, and leaves the first `room` matrices free but for the formulas' results. */
static void combine(batch_engine *e, const formula *formulas, uint32_t count, uint32_t room) {
    const transform *t = &e->core.transform;
    cl_uint4 matrices = {{0}}, slots = {{0}};
    cl_uint8 packed[MOST_FORMULAS] = {{{0}}};
    uint32_t arrivals = 0;
    for (uint32_t k = 0; k < MOST_FORMULAS; k++) {
        if (e->waiting[k] == NO_SLOT || (k >= room && !is_read(e->waiting[k], formulas, count)))
            continue;
        matrices.s[arrivals] = k;
        slots.s[arrivals++] = e->waiting[k];
        e->waiting[k] = NO_SLOT;
    }
    for (uint32_t k = 0; k < count; k++) {
        const formula *f = formulas + k;
        packed[k] = (cl_uint8){{f->left, f->right, f->less, f->doubles, (cl_uint)f->sign,
                                f->other_left, f->other_right}};
    }
    const uint32_t store_slots = (e->one_slot + OWN_SLOTS) * t->members;
    const size_t teams = (size_t)plan_row_pairs(&t->plan) * t->members;
    LAUNCH(&e->core.session, e->combine, DIVIDE_UP(teams, t->plan.rows.width), t->plan.threads,
           ARGUMENT(t->data), ARGUMENT(t->row_twiddles), ARGUMENT(e->pieces[0]),
           ARGUMENT(e->pieces[1]), ARGUMENT(e->pieces[2]), ARGUMENT(e->pieces[3]),
           ARGUMENT(store_slots), ARGUMENT(matrices), ARGUMENT(slots), ARGUMENT(packed[0]),
           ARGUMENT(packed[1]), ARGUMENT(packed[2]), ARGUMENT(packed[3]), ARGUMENT(arrivals),
           ARGUMENT(count), ARGUMENT(t->members));
}

/* An older value for the same slot must not arrive after this one. */
static void leave_waiting(batch_engine *e, uint32_t matrix, uint32_t slot) {
    for (uint32_t k = 0; k < MOST_FORMULAS; k++) {
        if (e->waiting[k] == slot) e->waiting[k] = NO_SLOT;
    }
    e->waiting[matrix] = slot;
}

static void *image_of(const batch_engine *e, uint32_t member) {
    return (char *)e->values.image + member * layout_register_bytes(e->core.transform.layout);
}

static void load(engine *public, uint32_t slot, mpz_srcptr values) {
    batch_engine *e = own(public);
    transform *t = &e->core.transform;
    if (!transfer_prepare(&e->core, &e->values, true)) return;
    small_residue *sums = allocate(t->members, sizeof *sums);
    for (uint32_t m = 0; m < t->members; m++) {
        words_from_residue(t->layout, image_of(e, m), values + m);
        sums[m] = words_sum(t->layout, image_of(e, m), values + m);
    }
    batch_ledger_load(e->ledger, slot, sums);
    transfer_send(&e->core, &e->values, e->registers);
    if (e->waiting[0] != NO_SLOT) combine(e, NULL, 0, 1);
    t->values = 1;
    transform_to_rows(t, e->registers, t->data);
    leave_waiting(e, 0, slot);
}

static void compute(engine *public, const formula *formulas, size_t count) {
    batch_engine *e = own(public);
    transform *t = &e->core.transform;
    if (e->core.session.failed) return;
    batch_ledger_compute(e->ledger, formulas, count, false);
    t->values = (uint32_t)count;
    combine(e, formulas, t->values, t->values);
    e->tags ^= (1u << count) - 1;
    transform_between_rows(t, e->registers, e->tags);
    for (uint32_t k = 0; k < count; k++) leave_waiting(e, k, formulas[k].to);
    pacer_add_piece(&e->core.pacer, (double)count);
    public->squaring_seconds = e->core.pacer.step_seconds;
}

static engine_report read_back(batch_engine *e, transfer *t, bool with_image) {
    if (transfer_prepare(&e->core, t, with_image)) transfer_request(&e->core, t, e->registers);
    pacer_drain(&e->core.pacer);
    return transfer_judge(&e->core, t, batch_ledger_mismatch(e->ledger));
}

static engine_report fetch(engine *public, uint32_t slot, mpz_ptr values) {
    batch_engine *e = own(public);
    transform *t = &e->core.transform;
    const uint32_t account = e->one_slot + OWN_SLOTS;
    const formula copy = product_of(account, slot, e->one_slot);
    batch_ledger_compute(e->ledger, &copy, 1, true);
    t->values = 1;
    combine(e, &copy, 1, 1);
    transform_from_rows(t, e->registers);
    engine_report report = read_back(e, &e->values, true);
    for (uint32_t m = 0; m < t->members && report.cause == ENGINE_FINE; m++) {
        words_to_residue(t->layout, values + m, image_of(e, m));
        const small_residue sum = words_sum(t->layout, image_of(e, m), values + m);
        if (sum == NO_SUM || sum != batch_ledger_sum(e->ledger, account, m))
            report.cause = ENGINE_WRONG_SUM;
    }
    return report;
}

static bool has_failed(const engine *public) {
    const batch_engine *e = (const batch_engine *)public;
    return e->core.session.failed || *batch_ledger_mismatch(e->ledger);
}

static engine_report wait(engine *e) { return read_back(own(e), &own(e)->status_only, false); }

static void close_engine(engine *public) {
    batch_engine *e = own(public);
    pacer_drain(&e->core.pacer);
    session_await(&e->core.session, &e->values.mark, 0);
    core_close(&e->core);
    batch_ledger_close(e->ledger);
    free(e);
}

device_core *batch_engine_create(const engine_request *request, const device_info *device,
                                 const plan_limits *limits, const device_plan *plan) {
    static const engine_ops OPS = {.wait = wait, .close = close_engine};
    static const batch_ops BATCH_OPS = {load, compute, fetch, has_failed};
    const uint32_t members = request->problem.members, slots = request->problem.slots + OWN_SLOTS;
    batch_engine *e = allocate(1, sizeof *e);
    engine *public = &e->core.public;
    session *s = &e->core.session;
    *public = (engine){.ops = &OPS, .batch = &BATCH_OPS, .members = members};
    /* The last account is that of the values that are fetched. */
    e->ledger =
        batch_ledger_open(request->problem.modulus.exponent, plan_length(plan), members, slots + 1);
    core_open(&e->core, request, device, limits, plan, SQUARING_KERNELS,
              batch_ledger_as_reader(e->ledger));
    public->about.device_bytes = batch_bytes(plan, members, request->problem.slots);
    public->about.slot_bytes = slot_bytes(plan);
    e->combine = program_kernel(&e->core.transform.program, s, "combine_rows");
    for (size_t i = 0; i < STORE_PIECES; i++)
        e->pieces[i] = session_buffer(s, store_piece_bytes(plan, slots) * members, NULL);
    e->registers = session_buffer(s, register_count(plan) * e->core.image_bytes, NULL);
    e->one_slot = request->problem.slots;
    for (size_t k = 0; k < MOST_FORMULAS; k++) e->waiting[k] = NO_SLOT;
    batch_load_all(public, e->one_slot, MPZ_OF(1));
    return &e->core;
}
