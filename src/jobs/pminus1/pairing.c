/* Stage 2 by prime pairing. With G = x^((mD)^2) and T(j) = x^(j^2), a factor divides G - T(j) if
 * the order of x there divides (mD - j)(mD + j). So no inverse of x is needed.
 *
 * The check product is G times the product of G - T(j) over the whole table, for the next step. */
#include "base/memory.h"
#include "factoring/partners.h"
#include "jobs/pminus1/method.h"

enum { STEP_VALUE = 1, TABLE_GROWTH, TABLE_VALUE }; /* scratch slots */

static const chirp TABLE_CHIRP = {SPARE_A, SPARE_B, TABLE_GROWTH};

static void *open_pairing(const grid *s) {
    partners *p = allocate(1, sizeof *p);
    partners_open(p, s);
    return p;
}

static void close_pairing(void *self) {
    partners_close(self);
    free(self);
}

static void build(void *self, computation *work, uint32_t done) {
    const partners *p = self;
    const uint64_t d = p->grid.d;
    work->total = p->greatest_j;
    chirp_start(work, TABLE_CHIRP, 1, 1, 2);
    for (uint32_t j = 1; j <= p->greatest_j && computation_step(work, 2); j += 2)
        chirp_take(work->engine, TABLE_CHIRP,
                   is_prime_to(j, p->grid.d) ? FIRST_TABLE_SLOT + p->entry_of_j[j] : NO_SLOT);
    chirp_start(work, STEP_CHIRP, d * d, grid_first_step(&p->grid) + done, 1);
}

static void advance(void *self, engine *e, uint32_t done, uint32_t count) {
    partners *p = self;
    for (uint32_t k = done; k < done + count; k++) {
        const bool *is_taken = partners_of_step(p, k);
        chirp_take(e, STEP_CHIRP, STEP_VALUE);
        for (uint32_t entry = 0; entry < p->grid.table; entry++) {
            if (is_taken[entry])
                e->factoring->multiply_by_stored(e, ACCUMULATOR, STEP_VALUE,
                                                 FIRST_TABLE_SLOT + entry, NO_SLOT);
        }
    }
}

static void set_check_product(void *self, engine *e) {
    const partners *p = self;
    e->ops->copy(e, CHECK_PRODUCT, CHIRP_VALUE);
    e->factoring->store(e, STEP_VALUE, CHECK_PRODUCT);
    for (uint32_t entry = 0; entry < p->grid.table; entry++)
        e->factoring->multiply_by_stored(e, CHECK_PRODUCT, STEP_VALUE, FIRST_TABLE_SLOT + entry,
                                         NO_SLOT);
}

static void check_product_directly(void *self, computation *work, uint32_t done) {
    const partners *p = self;
    engine *e = work->engine;
    const uint64_t middle = (grid_first_step(&p->grid) + done) * p->grid.d;
    work->total = p->greatest_j;
    power_of_base(work, SPARE_C, middle, middle, 1);
    e->factoring->store(e, STEP_VALUE, SPARE_C);
    chirp_start(work, TABLE_CHIRP, 1, 1, 2);
    for (uint32_t j = 1; j <= p->greatest_j && computation_step(work, 2); j += 2) {
        chirp_take(e, TABLE_CHIRP, TABLE_VALUE);
        if (is_prime_to(j, p->grid.d))
            e->factoring->multiply_by_stored(e, SPARE_C, STEP_VALUE, TABLE_VALUE, NO_SLOT);
    }
}

const method_ops PAIRING = {open_pairing, close_pairing,     build,
                            advance,      set_check_product, check_product_directly};
