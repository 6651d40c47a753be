/* Stage 2 by evaluating the polynomial F of coefficients.h at x^(mD) for every step m, after
 * Montgomery and Kruppa. F(x^(mD)) is 0 modulo a factor if x^(mD - j) or x^(mD + j) is 1 there.
 *
 * Put r = x^(D/2), g(i) = f(i) r^(n^2 - i^2) and h(t) = r^(t^2). As (m + i)^2 - i^2 = m^2 + 2mi,
 *
 *     the sum of g(|i|) h(m + i) for i from -n to n  =  r^(n^2 + m^2) F(x^(mD)),
 *
 * and a power of r adds no factor. So one convolution of g with h gives many steps. It is done on
 * stored spectra, and each output is transformed back just once.
 *
 * The check product is the output of the last step. */
#include "jobs/pminus1/method.h"

#include "base/memory.h"
#include "jobs/pminus1/coefficients.h"

#include <stdlib.h>

/* The slots hold g, and then a ring of the values of h: the 2n that the last batch left, and room
 * for a batch more. */
typedef struct {
    grid grid;
    uint32_t ring_size, oldest;
    uint32_t *taps;
    uint32_t *ring; /* its slots twice over, so that any run of them is one list */
} polynomial;

static void *open_polynomial(const grid *s) {
    polynomial *p = allocate(1, sizeof *p);
    const uint32_t n = s->table, size = 2 * n + s->batch;
    *p = (polynomial){*s, size, 0, allocate(n + 1, sizeof *p->taps),
                      allocate(2 * (size_t)size, sizeof *p->ring)};
    for (uint32_t i = 0; i <= n; i++) p->taps[i] = FIRST_TABLE_SLOT + i;
    for (uint32_t i = 0; i < 2 * size; i++) p->ring[i] = FIRST_TABLE_SLOT + n + 1 + i % size;
    return p;
}

static void close_polynomial(void *self) {
    polynomial *p = self;
    free(p->taps);
    free(p->ring);
    free(p);
}

/* From f to g. Going down from i + 1 to i, the weight gains r^(2i + 1); the ring holds those. */
static void weigh_coefficients(const polynomial *p, computation *work) {
    engine *e = work->engine;
    const uint32_t n = p->grid.table, r_squared = 0;
    const unsigned weight = SPARE_A, product = SPARE_B;
    power_of_base(work, weight, p->grid.d, 1, 1);
    e->factoring->store(e, r_squared, weight);
    power_of_base(work, weight, p->grid.d / 2, 1, 1);
    for (uint32_t i = 0; i < n && computation_step(work, 1); i++)
        e->factoring->multiply_by_stored(e, weight, r_squared, NO_SLOT, p->ring[i]);

    power_of_base(work, weight, 0, 0, 0);
    for (uint32_t i = n; i-- > 0 && computation_step(work, 2);) {
        e->factoring->multiply_by_stored(e, weight, p->ring[i], NO_SLOT, NO_SLOT);
        e->ops->copy(e, product, weight);
        e->factoring->multiply_by_stored(e, product, p->taps[i], NO_SLOT, NO_SLOT);
        e->factoring->store(e, p->taps[i], product);
    }
}

static void build(void *self, computation *work, uint32_t done) {
    polynomial *p = self;
    const uint32_t n = p->grid.table;
    work->total = coefficients_products(p->grid.d) + 7 * n;
    coefficients_build(work, &p->grid);
    weigh_coefficients(p, work);
    chirp_start(work, STEP_CHIRP, p->grid.d / 2, grid_first_step(&p->grid) + done - n, 1);
    p->oldest = 0;
    for (uint32_t i = 0; i < 2 * n && computation_step(work, 2); i++)
        chirp_take(work->engine, STEP_CHIRP, p->ring[i]);
}

/* Each output takes the slot of a value of h that no later step needs. */
static void advance(void *self, engine *e, uint32_t done, uint32_t count) {
    (void)done;
    polynomial *p = self;
    const uint32_t n = p->grid.table;
    for (uint32_t batch = 0; count > 0; count -= batch) {
        const uint32_t *values = p->ring + p->oldest;
        batch = SMALLER(count, p->grid.batch);
        for (uint32_t k = 0; k < batch; k++) chirp_take(e, STEP_CHIRP, values[2 * n + k]);
        e->factoring->convolve(e, &(convolution){p->taps, values, values, n, batch});
        for (uint32_t k = 0; k < batch; k++) {
            e->factoring->recall(e, CHECK_PRODUCT, values[k]);
            e->ops->multiply(e, ACCUMULATOR, CHECK_PRODUCT);
        }
        p->oldest = (p->oldest + batch) % p->ring_size;
    }
}

/* With y = x^(mD), the output is h(m - n) times the product of (a - y)(ay - 1). */
static void check_product_directly(void *self, computation *work, uint32_t done) {
    enum { X_SQUARED, ONE, Y, A, A_Y }; /* scratch slots */
    const grid *s = &((const polynomial *)self)->grid;
    engine *e = work->engine;
    const uint64_t m = grid_first_step(s) + done - 1;
    work->total = s->d / 2.0;
    power_of_base(work, SPARE_A, 2, 1, 1);
    e->factoring->store(e, X_SQUARED, SPARE_A);
    power_of_base(work, SPARE_A, 0, 0, 0);
    e->factoring->store(e, ONE, SPARE_A);
    power_of_base(work, SPARE_B, m, s->d, 1);
    e->factoring->store(e, Y, SPARE_B);
    e->ops->multiply(e, SPARE_B, BASE);
    e->ops->copy(e, SPARE_A, BASE);
    power_of_base(work, SPARE_C, s->d / 2, m - s->table, m - s->table);
    for (uint32_t j = 1; j < s->d / 2 && computation_step(work, 2); j += 2) {
        e->factoring->multiply_by_stored(e, SPARE_A, X_SQUARED, NO_SLOT, A);
        e->factoring->multiply_by_stored(e, SPARE_B, X_SQUARED, NO_SLOT, A_Y);
        if (!is_prime_to(j, s->d)) continue;
        e->factoring->multiply_by_stored(e, SPARE_C, A, Y, NO_SLOT);
        e->factoring->multiply_by_stored(e, SPARE_C, A_Y, ONE, NO_SLOT);
    }
}

const method_ops POLYNOMIAL = {open_polynomial,       close_polynomial, build, advance, NULL,
                               check_product_directly};
