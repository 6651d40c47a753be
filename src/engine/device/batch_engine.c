/* A step is a row pass (kernels/factoring/combine.cl) and a column pass. That leaves result k in
 * each member's matrix k, transformed but for its rows. It waits there until a later step reads it,
 * or needs the matrix; that step's row pass then takes it to its slot on the way. */
#include "engine/device/batch_engine.h"

#include "engine/device/batch_ledger.h"
#include "engine/plan/store_shape.h"

/* After the caller's slots comes one that holds 1. A value leaves its slot as a product with that.
 */
enum { OWN_SLOTS = 1 };

/* NVIDIA's driver spins a core once about a thousand launches are queued. */
enum { MOST_QUEUED_VALUES = 400 };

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

static bool reads(const formula *f, uint32_t slot) {
    return f->left == slot || f->right == slot || f->less == slot || f->other_left == slot ||
           f->other_right == slot;
}

/* Whether the value in matrix k is read for the last time before that matrix gets its result. */
static bool may_stay(uint32_t slot, uint32_t k, const formula *formulas, uint32_t count) {
    bool is_overwritten = false, is_read_later = false;
    for (uint32_t n = 0; n < count; n++) {
        is_overwritten |= formulas[n].to == slot;
        is_read_later |= n > k && reads(formulas + n, slot);
    }
    return k < count && is_overwritten && !is_read_later;
}

/* As in kernels/factoring/combine.cl. */
enum { STAYS = 0x10000 };

typedef struct {
    cl_uint4 matrices, slots;
    uint32_t count;
} arrivals;

static uint32_t operand_of(const arrivals *all, uint32_t slot) {
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->slots.s[i] % STAYS == slot) return all->slots.s[i];
    }
    return slot;
}

/* Runs the row pass, which leaves result n in matrix n. */
static void combine(batch_engine *e, const formula *formulas, uint32_t count) {
    const transform *t = &e->core.transform;
    arrivals all = {.count = 0};
    cl_uint4 arrived = {{0}};
    cl_uint8 packed[MOST_FORMULAS] = {{{0}}};
    for (uint32_t n = 0; n < count; n++) {
        const formula *f = formulas + n;
        for (uint32_t k = 0; k < MOST_FORMULAS; k++) {
            const uint32_t slot = e->waiting[k];
            if (slot == NO_SLOT || (k != n && !reads(f, slot))) continue;
            all.matrices.s[all.count] = k;
            all.slots.s[all.count++] =
                slot + (may_stay(slot, k, formulas, count) ? (k + 1) * STAYS : 0);
            e->waiting[k] = NO_SLOT;
        }
        arrived.s[n] = all.count;
        packed[n] = (cl_uint8){{operand_of(&all, f->left), operand_of(&all, f->right),
                                operand_of(&all, f->less), f->doubles, (cl_uint)f->sign,
                                operand_of(&all, f->other_left), operand_of(&all, f->other_right)}};
    }
    const uint32_t store_slots = (e->one_slot + OWN_SLOTS) * t->members;
    const size_t teams = (size_t)plan_row_pairs(&t->plan) * t->members;
    LAUNCH(&e->core.session, e->combine, DIVIDE_UP(teams, t->plan.rows.width), t->plan.threads,
           ARGUMENT(t->data), ARGUMENT(t->row_twiddles), ARGUMENT(e->pieces[0]),
           ARGUMENT(e->pieces[1]), ARGUMENT(e->pieces[2]), ARGUMENT(e->pieces[3]),
           ARGUMENT(store_slots), ARGUMENT(all.matrices), ARGUMENT(all.slots), ARGUMENT(arrived),
           ARGUMENT(packed[0]), ARGUMENT(packed[1]), ARGUMENT(packed[2]), ARGUMENT(packed[3]),
           ARGUMENT(count), ARGUMENT(t->members));
}

/* A copy of a slot in matrix 0, whose account follows the slots'. */
static formula copy_out(const batch_engine *e, uint32_t slot) {
    return product_of(e->one_slot + OWN_SLOTS, slot, e->one_slot);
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
    const formula unused = copy_out(e, e->one_slot);
    if (e->waiting[0] != NO_SLOT) combine(e, &unused, 1); /* that value must arrive first */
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
    combine(e, formulas, t->values);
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
    const formula copy = copy_out(e, slot);
    batch_ledger_compute(e->ledger, &copy, 1, true);
    t->values = 1;
    combine(e, &copy, 1);
    transform_from_rows(t, e->registers);
    engine_report report = read_back(e, &e->values, true);
    for (uint32_t m = 0; m < t->members && report.cause == ENGINE_FINE; m++) {
        words_to_residue(t->layout, values + m, image_of(e, m));
        const small_residue sum = words_sum(t->layout, image_of(e, m), values + m);
        if (sum == NO_SUM || sum != batch_ledger_sum(e->ledger, copy.to, m))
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
        batch_ledger_open(layout_of(plan, request->problem.modulus.exponent), members, slots + 1);
    core_open(&e->core, request, device, limits, plan, SQUARING_KERNELS,
              batch_ledger_as_reader(e->ledger));
    public->about.device_bytes = batch_bytes(plan, members, request->problem.slots);
    public->about.slot_bytes = slot_bytes(plan);
    e->combine = program_kernel(&e->core.transform.program, s, "combine_rows");
    for (size_t i = 0; i < STORE_PIECES; i++)
        e->pieces[i] = session_buffer(s, store_piece_bytes(plan, slots) * members, NULL);
    e->registers = session_buffer(s, register_count(plan) * e->core.image_bytes, NULL);
    e->core.pacer.most_steps = MOST_QUEUED_VALUES;
    e->one_slot = request->problem.slots;
    for (size_t k = 0; k < MOST_FORMULAS; k++) e->waiting[k] = NO_SLOT;
    batch_load_all(public, e->one_slot, MPZ_OF(1));
    return &e->core;
}
