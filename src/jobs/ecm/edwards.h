/* Points of a batch of twisted Edwards curves, one for each member.
 *
 * A point is (X : Y : Z), with x = X / Z and y = Y / Z; an addition also wants T = X Y / Z. The
 * identity is (0, 1), and the negative of (x, y) is (-x, y). Costs count the engine's formulas. */
#pragma once

#include "engine/batch.h"

enum {
    SLOT_ONE,
    SLOT_A,
    SLOT_D,
    SLOT_X, /* the running point */
    SLOT_Y,
    SLOT_Z,
    SLOT_T,
    SLOT_SPARE, /* and three more, of which nothing here expects anything */
    FIRST_FREE_SLOT = SLOT_SPARE + 4
};

enum { DOUBLING_COST = 8, ADDITION_COST = 8 /* with the T that it wants */ };

/* A point that is ready to be added takes so many slots in a row, and so many formulas. */
enum { ADDEND_SLOTS = 5 };

/* Says whether long work may go on. It is asked between any two operations on points. */
typedef struct curve_work {
    engine *engine;
    uint32_t z;        /* where the running point's Z is: SLOT_Z, unless a stage has moved it */
    uint64_t formulas; /* so far */
    bool (*may_go_on)(struct curve_work *self);
} curve_work;

void work_compute(curve_work *work, const formula *formulas, size_t count);
#define COMPUTE(work, ...)                                                                         \
    work_compute(work, (const formula[]){__VA_ARGS__},                                             \
                 sizeof((const formula[]){__VA_ARGS__}) / sizeof(formula))

static inline formula copy_of(uint32_t to, uint32_t from) { return product_of(to, from, SLOT_ONE); }

/* Each of these acts on the running point. */
void point_set_identity(curve_work *work); /* with its T */
void point_find_t(curve_work *work);
void point_double(curve_work *work, bool wants_t);
void point_make_addend(curve_work *work, uint32_t addend); /* it needs T */

/* Adds or subtracts, by `sign`. It needs T, and leaves the new Z in the slot `z`. */
void point_add(curve_work *work, uint32_t addend, int sign, uint32_t z, bool wants_t);

/* Sets SLOT_SPARE to 0 if the point is on its curve. One that has left it never returns. */
void point_test(curve_work *work);

/* The odd multiples of a point below 2^(width - 1), as addends from `first_slot` on. */
typedef struct {
    uint32_t first_slot, width;
} multiples;

enum { LEAST_WIDTH = 2 };

static inline uint32_t multiples_count(uint32_t width) { return 1u << (width - LEAST_WIDTH); }

/* Those of the running point, which needs T and is lost. False if the work may not go on. */
bool multiples_build(curve_work *work, multiples table);

/* Multiplying by k goes from the top bit down. With so many bits left, the running point is the
 * table's first times the whole number nearest to k / 2^bits, whatever the table's width. So it
 * starts as the identity, with this many: */
static inline uint64_t multiplier_bits(const mpz_t k) { return mpz_sizeinbase(k, 2) + 1; }

/* Takes at least one more bit, and returns how many are then left. It leaves no T. */
uint64_t point_take_bits(curve_work *work, multiples table, const mpz_t k, uint64_t bits);
