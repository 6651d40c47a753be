/* Stage 2 by prime pairing. With G = x^((mD)^2) and T(j) = x^(j^2), a factor divides G - T(j) if
 * the order of x there divides (mD - j)(mD + j). So no inverse of x is needed.
 *
 * The check product is G times the product of G - T(j) over the whole table, for the next step. */
#include "jobs/pminus1/pairing.h"
#include "base/memory.h"
#include "jobs/pminus1/method.h"
#include "jobs/pminus1/primes.h"

#include <stdlib.h>

/* Partners are sought within such a run of steps, so a stage can resume without going back. */
enum { SEGMENT_STEPS = 1024 };

void partners_open(partners *p, const grid *s) {
    *p = (partners){.grid = *s};
    p->entry_of_j =
        allocate((size_t)DIVIDE_UP(s->table, least_table(s->d)) * s->d / 2, sizeof *p->entry_of_j);
    for (uint32_t j = 1, entry = 0; entry < s->table; j += 2) {
        if (!is_prime_to(j, s->d)) continue;
        p->entry_of_j[j] = entry++;
        p->greatest_j = j;
    }
}

void partners_close(partners *p) {
    free(p->entry_of_j);
    free(p->is_taken);
}

/* The nearest step above q on whose other side a prime is waiting, which is then covered; or else
 * the nearest step of all. `waiting` begins at q, and `end` is the first number after it. */
static uint64_t step_for(const partners *p, uint64_t q, bool *waiting, uint64_t end) {
    const uint32_t d = p->grid.d;
    for (uint64_t j = d - q % d; j <= p->greatest_j && q + 2 * j < end; j += d) {
        if (!waiting[2 * j]) continue;
        waiting[2 * j] = false;
        return (q + j) / d;
    }
    return (q + d / 2) / d;
}

static void match_segment(partners *p) {
    const grid *s = &p->grid;
    const uint64_t first_step = grid_first_step(s) + (uint64_t)p->segment * SEGMENT_STEPS;
    const uint64_t first = p->segment ? first_step * s->d - s->d / 2 : s->above + 1;
    const uint64_t end = SMALLER((first_step + SEGMENT_STEPS) * s->d - s->d / 2, s->b2 + 1);
    auto_free bool *waiting = primes_sieve(first, end - first);
    free(p->is_taken);
    p->is_taken = allocate((size_t)SEGMENT_STEPS * s->table, sizeof *p->is_taken);
    for (uint64_t q = first; q < end; q++) {
        if (!waiting[q - first]) continue;
        const uint64_t m = step_for(p, q, waiting + (q - first), end), middle = m * s->d;
        p->is_taken[(m - first_step) * s->table +
                    p->entry_of_j[LARGER(q, middle) - SMALLER(q, middle)]] = true;
    }
}

const bool *partners_of_step(partners *p, uint32_t k) {
    if (!p->is_taken || p->segment != k / SEGMENT_STEPS) {
        p->segment = k / SEGMENT_STEPS;
        match_segment(p);
    }
    return p->is_taken + (size_t)(k % SEGMENT_STEPS) * p->grid.table;
}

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
