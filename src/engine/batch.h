/* A batch: many residues of one modulus that all take the same operations, so that even a short
 * length fills a device. Each member has the same numbered slots, and each slot holds a value.
 *
 * The operations are queued as in engine.h, and the exact check spans all from `load` to `fetch`.
 */
#pragma once

#include "engine/factoring.h"

enum { MOST_MEMBERS = 16384, MOST_FORMULAS = 4 };

/* No formula is larger than a doubled square, which needs the room of so many products in a sum. */
enum { FORMULA_TERMS = 4 };

/* to = left (right - less), perhaps doubled, + sign other_left other_right. Make one with the
 * functions below. */
typedef struct {
    uint32_t to, left, right, less;
    bool doubles;
    int sign;
    uint32_t other_left, other_right;
} formula;

static inline formula product_with_difference(uint32_t to, uint32_t left, uint32_t right,
                                              uint32_t less) {
    return (formula){to, left, right, less, .other_left = NO_SLOT, .other_right = NO_SLOT};
}

static inline formula product_of(uint32_t to, uint32_t left, uint32_t right) {
    return product_with_difference(to, left, right, NO_SLOT);
}

static inline formula twice_product(uint32_t to, uint32_t left, uint32_t right) {
    return (formula){to, left, right, NO_SLOT, true, 0, NO_SLOT, NO_SLOT};
}

/* to = a b + sign c d, where the sign is 1 or -1 */
static inline formula two_products(uint32_t to, uint32_t a, uint32_t b, int sign, uint32_t c,
                                   uint32_t d) {
    return (formula){to, a, b, NO_SLOT, false, sign, c, d};
}

struct batch_ops {
    /* `values` has one for each member, with 0 <= value < M. */
    void (*load)(engine *e, uint32_t slot, mpz_srcptr values);

    /* Up to MOST_FORMULAS at once, with different targets. All read the slots as they were before.
     *
     * It is fastest if those whose results are needed soonest come first; and if formula k
     * overwrites result k of the step before, which the later ones do not read. */
    void (*compute)(engine *e, const formula *formulas, size_t count);

    /* Waits for all that is queued. The values are fully reduced. */
    engine_report (*fetch)(engine *e, uint32_t slot, mpz_ptr values);

    /* Whether the next report is already known to be bad. It never waits. */
    bool (*has_failed)(const engine *e);
};

#define BATCH_COMPUTE(e, ...)                                                                      \
    (e)->batch->compute(e, (const formula[]){__VA_ARGS__},                                         \
                        sizeof((const formula[]){__VA_ARGS__}) / sizeof(formula))

void batch_load_all(engine *e, uint32_t slot, const mpz_t value); /* the same for each member */
void batch_square(engine *e, uint32_t slot, uint32_t times);

/* An array of integers, which are 0 at first. */
typedef struct {
    mpz_ptr of;
    size_t count;
} integers;

integers integers_new(size_t count);
void integers_free(integers *list); /* accepts a zeroed one */
#define auto_integers RELEASED_BY(integers_free) integers
