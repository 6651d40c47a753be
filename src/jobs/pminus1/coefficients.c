#include "jobs/pminus1/coefficients.h"

#include <math.h>

enum { X_SQUARED, ZERO, MINUS_ONE, A_SQUARED }; /* scratch slots */
enum { A = SPARE_A, WORK = SPARE_B, ONE = SPARE_C };

/* The polynomials lie one after another in the slots, as on a stack. */
typedef struct {
    computation *work;
    engine *engine;
    uint32_t d, j;         /* A holds x^j */
    uint32_t most_outputs; /* of one convolution, which a stop request must wait for */
    uint32_t free_slot;
} tree;

static void multiply(const tree *t, unsigned reg, uint32_t factor, uint32_t less) {
    t->engine->factoring->multiply_by_stored(t->engine, reg, factor, less, NO_SLOT);
}

static void store_constants(const tree *t) {
    engine *e = t->engine;
    AUTO_INTEGER(constant);
    e->ops->load(e, WORK, constant);
    e->factoring->store(e, ZERO, WORK);
    residue_add(constant, -1, e->modulus);
    e->ops->load(e, WORK, constant);
    e->factoring->store(e, MINUS_ONE, WORK);
    power_of_base(t->work, ONE, 0, 0, 0);
    power_of_base(t->work, WORK, 2, 1, 1);
    e->factoring->store(e, X_SQUARED, WORK);
}

/* (a - X)(a - 1/X) = a^2 + 1 - a (X + 1/X) */
static void push_leaf(tree *t) {
    engine *e = t->engine;
    e->ops->copy(e, WORK, A);
    e->ops->square(e, WORK, 1);
    e->factoring->store(e, A_SQUARED, WORK);
    e->ops->copy(e, WORK, ONE);
    multiply(t, WORK, A_SQUARED, MINUS_ONE);
    e->factoring->store(e, t->free_slot++, WORK);
    e->ops->copy(e, WORK, A);
    multiply(t, WORK, MINUS_ONE, NO_SLOT);
    e->factoring->store(e, t->free_slot++, WORK);
    do {
        multiply(t, A, X_SQUARED, NO_SLOT);
        t->j += 2;
    } while (computation_step(t->work, 1) && !is_prime_to(t->j, t->d));
}

/* Replaces the top two polynomials, which have these degrees, by their product. */
static void multiply_top_two(tree *t, uint32_t lower, uint32_t upper) {
    engine *e = t->engine;
    const uint32_t count = lower + upper + 1;
    const uint32_t first = t->free_slot - (count + 1), second = first + lower + 1;
    auto_free uint32_t *slots = allocate(2 * count + 1, sizeof *slots);
    uint32_t *outputs = slots + count + 1;
    auto_free uint32_t *inputs = allocate(count + 2 * lower, sizeof *inputs);
    for (uint32_t k = 0; k <= 2 * count; k++) slots[k] = first + k;
    for (uint32_t k = 0; k < count + 2 * lower; k++) {
        const uint32_t i = LARGER(k, lower) - SMALLER(k, lower);
        inputs[k] = i <= upper ? second + i : ZERO;
    }
    const uint32_t most = t->most_outputs;
    for (uint32_t k = 0; k < count && computation_step(t->work, 0); k += most)
        e->factoring->convolve(
            e, &(convolution){slots, inputs + k, outputs + k, lower, SMALLER(most, count - k)});
    for (uint32_t k = 0; k < count && computation_step(t->work, 1); k++) {
        e->factoring->recall(e, WORK, outputs[k]);
        e->factoring->store(e, first + k, WORK);
    }
    t->free_slot = first + count;
}

static void push_product(tree *t, uint32_t degree) {
    if (!computation_step(t->work, 0)) return;
    if (degree == 1) {
        push_leaf(t);
        return;
    }
    push_product(t, degree / 2);
    push_product(t, degree - degree / 2);
    if (computation_step(t->work, 0)) multiply_top_two(t, degree / 2, degree - degree / 2);
}

void coefficients_build(computation *work, const grid *s) {
    tree t = {work, work->engine, s->d, 1, s->batch, FIRST_TABLE_SLOT};
    store_constants(&t);
    t.engine->ops->copy(t.engine, A, BASE);
    push_product(&t, s->table);
}

double coefficients_products(uint32_t d) {
    const double n = least_table(d);
    return d / 4.0 + n * (log2(n) + 1);
}
