/* This engine's exact check is casting out nines, with q for nine: if x y = k M + z, then that
 * holds modulo q too. Each value's remainder is kept from when it was made or loaded. */
#include "engine/gmp_engine.h"

#include "base/clock.h"
#include "engine/batch.h"

typedef struct {
    mpz_t value;
    small_residue remainder;
} held;

typedef struct {
    engine public;
    held registers[ENGINE_REGISTERS], snapshots[ENGINE_SNAPSHOTS], scratch;
    held results[MOST_FORMULAS]; /* of one member of a batch */
    held *slots;                 /* for a batch, [slot][member] */
    uint32_t slot_count;
    bool checks, has_miscomputed; /* since the last report */
    small_residue modulus_mod_q;
} gmp_engine;

static gmp_engine *own(engine *e) { return (gmp_engine *)e; }

/* Reduces x, whose remainder must be as expected. */
static void reduce(engine *public, held *x, int64_t expected) {
    gmp_engine *e = own(public);
    if (!e->checks) {
        residue_reduce(x->value, public->modulus);
        return;
    }
    const small_residue quotient = residue_divide(x->value, public->modulus);
    x->remainder = mod_q(expected - quotient * e->modulus_mod_q);
    e->has_miscomputed |= integer_mod_q(x->value) != x->remainder;
}

static void assign(held *to, const held *from) {
    mpz_set(to->value, from->value);
    to->remainder = from->remainder;
}

static void load(engine *e, unsigned reg, const mpz_t value) {
    own(e)->registers[reg].remainder = integer_mod_q(value);
    mpz_set(own(e)->registers[reg].value, value);
}

static void copy(engine *e, unsigned reg, unsigned from) {
    assign(&own(e)->registers[reg], &own(e)->registers[from]);
}

static void multiply_held(engine *e, held *x, const held *y) {
    mpz_mul(x->value, x->value, y->value);
    reduce(e, x, x->remainder * y->remainder);
}

static void multiply(engine *e, unsigned reg, unsigned factor) {
    multiply_held(e, &own(e)->registers[reg], &own(e)->registers[factor]);
}

/* One pause of the host, or the short values at the start of a test, must not sway the estimate
 * much. */
static void learn_speed(engine *e, double start, uint32_t times) {
    const double known = e->squaring_seconds, seen = (clock_seconds() - start) / times;
    if (times > 0) e->squaring_seconds = LARGER(0.8 * known, SMALLER(seen, 1.25 * known));
}

static void square(engine *e, unsigned reg, uint32_t times) {
    const double start = clock_seconds();
    for (uint32_t i = 0; i < times; i++) multiply(e, reg, reg);
    learn_speed(e, start, times);
}

static void square_minus_two(engine *e, unsigned reg, uint32_t times, uint32_t shift) {
    held *x = &own(e)->registers[reg];
    mpz_ptr two = own(e)->scratch.value;
    subtrahend expected = subtrahend_at(shift, e->modulus.exponent, 1);
    const double start = clock_seconds();
    for (uint32_t i = 0; i < times; i++) {
        shift = shift_after_squarings(shift, 1, e->modulus);
        mpz_set_ui(two, 0);
        mpz_setbit(two, shift + 1);
        mpz_mul(x->value, x->value, x->value);
        mpz_sub(x->value, x->value, two);
        reduce(e, x, x->remainder * x->remainder - subtrahend_after_squaring(&expected));
    }
    learn_speed(e, start, times);
}

static void square_and_triple(engine *e, unsigned reg, uint32_t times, const mpz_t bits) {
    held *x = &own(e)->registers[reg];
    const double start = clock_seconds();
    for (uint32_t i = times; i-- > 0;) {
        const int triples = mpz_tstbit(bits, i);
        mpz_mul(x->value, x->value, x->value);
        if (triples) mpz_mul_ui(x->value, x->value, 3);
        reduce(e, x, x->remainder * x->remainder * (triples ? 3 : 1));
    }
    learn_speed(e, start, times);
}

static void store(engine *e, uint32_t slot, unsigned reg) {
    assign(&own(e)->slots[slot], &own(e)->registers[reg]);
}

static void multiply_by_stored(engine *e, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept) {
    held *difference = &own(e)->scratch;
    assign(difference, &own(e)->slots[factor]);
    if (less != NO_SLOT) {
        mpz_sub(difference->value, difference->value, own(e)->slots[less].value);
        difference->remainder = mod_q(difference->remainder - own(e)->slots[less].remainder);
    }
    if (kept != NO_SLOT) store(e, kept, reg);
    multiply_held(e, &own(e)->registers[reg], difference);
}

static void convolve(engine *e, const convolution *c) {
    held *slots = own(e)->slots, *sum = &own(e)->scratch;
    AUTO_INTEGER(both);
    for (uint32_t k = 0; k < c->count; k++) {
        const uint32_t *middle = c->sequence + k + c->reach;
        mpz_mul(sum->value, slots[c->taps[0]].value, slots[*middle].value);
        int64_t expected = slots[c->taps[0]].remainder * slots[*middle].remainder;
        for (uint32_t i = 1; i <= c->reach; i++) {
            const held *tap = &slots[c->taps[i]], *ahead = &slots[middle[i]],
                       *behind = &slots[*(middle - i)];
            mpz_add(both, ahead->value, behind->value);
            mpz_addmul(sum->value, tap->value, both);
            expected += tap->remainder * (ahead->remainder + behind->remainder);
        }
        reduce(e, sum, expected);
        assign(&slots[c->outputs[k]], sum);
    }
}

static void recall(engine *e, unsigned reg, uint32_t output) {
    assign(&own(e)->registers[reg], &own(e)->slots[output]);
}

static void snapshot(engine *e, unsigned which, unsigned reg) {
    assign(&own(e)->snapshots[which], &own(e)->registers[reg]);
}

static engine_report wait(engine *e) {
    const engine_report report = {.cause =
                                      own(e)->has_miscomputed ? ENGINE_WRONG_SUM : ENGINE_FINE};
    own(e)->has_miscomputed = false;
    return report;
}

static engine_report collect(engine *e, unsigned which, mpz_t value) {
    held *taken = &own(e)->snapshots[which];
    mpz_swap(value, taken->value);
    own(e)->has_miscomputed |= own(e)->checks && integer_mod_q(value) != taken->remainder;
    return wait(e);
}

static engine_report read_window(engine *e, unsigned which, uint32_t first_bit, mpz_t bits) {
    residue_shift(bits, own(e)->snapshots[which].value, shift_undoing(first_bit, e->modulus),
                  e->modulus);
    mpz_fdiv_r_2exp(bits, bits, WINDOW_BITS);
    return wait(e);
}

static held *slot_of(engine *e, uint32_t slot, uint32_t member) {
    return &own(e)->slots[slot * e->members + member];
}

static void load_batch(engine *e, uint32_t slot, mpz_srcptr values) {
    for (uint32_t m = 0; m < e->members; m++) {
        slot_of(e, slot, m)->remainder = integer_mod_q(values + m);
        mpz_set(slot_of(e, slot, m)->value, values + m);
    }
}

static void evaluate(engine *e, const formula *f, uint32_t member, held *result) {
    const held *left = slot_of(e, f->left, member), *right = slot_of(e, f->right, member);
    if (f->less != NO_SLOT) {
        held *difference = &own(e)->scratch;
        const held *less = slot_of(e, f->less, member);
        mpz_sub(difference->value, right->value, less->value);
        difference->remainder = right->remainder - less->remainder;
        right = difference;
    }
    mpz_mul(result->value, left->value, right->value);
    if (f->doubles) mpz_mul_2exp(result->value, result->value, 1);
    int64_t expected = (f->doubles ? 2 : 1) * left->remainder * right->remainder;
    if (f->sign) {
        left = slot_of(e, f->other_left, member);
        right = slot_of(e, f->other_right, member);
        (f->sign > 0 ? mpz_addmul : mpz_submul)(result->value, left->value, right->value);
        expected += f->sign * left->remainder * right->remainder;
    }
    reduce(e, result, expected);
}

static void compute(engine *e, const formula *formulas, size_t count) {
    held *results = own(e)->results;
    const double start = clock_seconds();
    for (uint32_t m = 0; m < e->members; m++) {
        for (size_t k = 0; k < count; k++) evaluate(e, formulas + k, m, results + k);
        for (size_t k = 0; k < count; k++) assign(slot_of(e, formulas[k].to, m), results + k);
    }
    learn_speed(e, start, (uint32_t)count);
}

static engine_report fetch(engine *e, uint32_t slot, mpz_ptr values) {
    for (uint32_t m = 0; m < e->members; m++) {
        const held *x = slot_of(e, slot, m);
        mpz_set(values + m, x->value);
        own(e)->has_miscomputed |= own(e)->checks && integer_mod_q(values + m) != x->remainder;
    }
    return wait(e);
}

static bool has_failed(const engine *e) { return ((const gmp_engine *)e)->has_miscomputed; }

static void for_each_value(gmp_engine *e, void (*action)(mpz_ptr)) {
    for (size_t i = 0; i < ENGINE_REGISTERS; i++) action(e->registers[i].value);
    for (size_t i = 0; i < ENGINE_SNAPSHOTS; i++) action(e->snapshots[i].value);
    for (size_t i = 0; i < e->slot_count; i++) action(e->slots[i].value);
    for (size_t i = 0; i < MOST_FORMULAS; i++) action(e->results[i].value);
    action(e->scratch.value);
}

static void close_engine(engine *e) {
    for_each_value(own(e), mpz_clear);
    free(own(e)->slots);
    free(e);
}

engine *gmp_engine_open(const engine_request *request) {
    static const engine_ops OPS = {load,     copy,        square,  square_minus_two,
                                   multiply, snapshot,    collect, read_window,
                                   wait,     close_engine};
    static const factoring_ops FACTORING_OPS = {square_and_triple, store, multiply_by_stored,
                                                convolve, recall};
    static const batch_ops BATCH_OPS = {load_batch, compute, fetch, has_failed};
    const uint32_t p = request->problem.modulus.exponent, members = request->problem.members;
    const uint32_t slots = request->problem.slots * LARGER(members, 1);
    gmp_engine *e = allocate(1, sizeof *e);
    *e = (gmp_engine){.public = {.ops = &OPS,
                                 .factoring = slots && !members ? &FACTORING_OPS : NULL,
                                 .batch = members ? &BATCH_OPS : NULL,
                                 .members = members,
                                 .modulus = request->problem.modulus,
                                 .squaring_seconds = 5e-9 * p},
                      .slots = allocate(slots, sizeof *e->slots),
                      .slot_count = slots,
                      .checks = !request->problem.skips_check,
                      .modulus_mod_q = modulus_mod_q(request->problem.modulus)};
    const uint64_t slot_bytes = sizeof(held) + residue_size(e->public.modulus);
    e->public.about = (engine_description){.kind = ENGINE_GMP,
                                           .length = DIVIDE_UP(p, GMP_NUMB_BITS),
                                           .device_bytes = slots * slot_bytes,
                                           .slot_bytes = slot_bytes,
                                           .device = {"the CPU"},
                                           .plan = {"gmp"}};
    for_each_value(e, mpz_init);
    return &e->public;
}
