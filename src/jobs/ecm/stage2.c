/* A difference of two y costs one product only if they have the same denominator. No inverse is
 * needed for that: each Y is multiplied by the Z of all the others, first by those before it and
 * then by those after. The y(j Q) make the table. The y(mD Q) come a pool at a time, and the table
 * then takes on the pool's denominator too. */
#include "jobs/ecm/stage2.h"

#include "factoring/partners.h"

/* Several accumulators fill a step of the engine, and share the reading of y(mD Q). */
enum { ACCUMULATORS = MOST_FORMULAS };

enum {
    SLOT_DENOMINATOR = SLOT_ACCUMULATOR + ACCUMULATORS, /* of all that the table holds */
    SLOT_LATER,                                         /* the product of the Z after this one */
    SLOT_Q,
    SLOT_STRIDE = SLOT_Q + ADDEND_SLOTS, /* 2 Q, and then D Q */
    FIRST_TABLE_SLOT = SLOT_STRIDE + ADDEND_SLOTS
};

/* A pool has a Y and a Z for each point, in the room that the table's own Z needed. */
static uint32_t pool_size(const grid *s) { return DIVIDE_UP(s->table, 2); }

uint32_t stage2_slots(const grid *s) { return FIRST_TABLE_SLOT + s->table + 2 * pool_size(s); }

double stage2_cost(const grid *s) {
    const double each_point = 4,
                 each_step = ADDITION_COST + each_point + (double)s->table / pool_size(s);
    return grid_greatest_j(s) / 2 * ADDITION_COST + each_point * s->table +
           (double)grid_steps(s) * each_step + grid_paired_products(s);
}

/* Some points' slots for Y and for Z, from the first of each. */
typedef struct {
    uint32_t y, z, count;
} points;

/* Adds the stride to the running point, which then becomes point i. */
static void stride_to(curve_work *work, points kept, uint32_t i) {
    point_add(work, SLOT_STRIDE, 1, kept.z + i, true);
    COMPUTE(work, product_of(kept.y + i, SLOT_Y, SLOT_DENOMINATOR),
            product_of(SLOT_DENOMINATOR, SLOT_DENOMINATOR, kept.z + i));
}

/* This leaves the product of all their Z in SLOT_LATER. */
static bool finish_denominator(curve_work *work, points kept) {
    COMPUTE(work, copy_of(SLOT_LATER, kept.z + kept.count - 1));
    for (uint32_t i = kept.count - 1; i-- > 0;) {
        if (!work->may_go_on(work)) return false;
        COMPUTE(work, product_of(SLOT_LATER, SLOT_LATER, kept.z + i),
                product_of(kept.y + i, kept.y + i, SLOT_LATER));
    }
    return true;
}

/* The running point goes from -Q through all the odd multiples. */
static bool build_table(curve_work *work, const partners *p, points table) {
    point_double(work, true);
    point_make_addend(work, SLOT_STRIDE);
    point_set_identity(work);
    point_add(work, SLOT_Q, -1, SLOT_Z, true);
    for (uint32_t j = 1; j <= p->greatest_j; j += 2) {
        if (!work->may_go_on(work)) return false;
        if (is_prime_to(j, p->grid.d)) {
            stride_to(work, table, p->entry_of_j[j]);
        } else {
            point_add(work, SLOT_STRIDE, 1, SLOT_Z, true);
        }
    }
    return finish_denominator(work, table);
}

/* Sets the running point to k Q, with its T. */
static bool multiply_q(curve_work *work, uint64_t k) {
    point_set_identity(work);
    for (uint64_t bits = k ? multiplier_bits(MPZ_OF(k)) : 0; bits > 0;) {
        if (!work->may_go_on(work)) return false;
        bits = point_take_bits(work, (multiples){SLOT_Q, LEAST_WIDTH}, MPZ_OF(k), bits);
    }
    point_find_t(work);
    return true;
}

/* Leaves the running point one stride before the first step. */
static bool start_strides(curve_work *work, const grid *s) {
    if (!multiply_q(work, s->d)) return false;
    point_make_addend(work, SLOT_STRIDE);
    if (!multiply_q(work, grid_first_step(s) * s->d)) return false;
    point_add(work, SLOT_STRIDE, -1, SLOT_Z, true);
    return true;
}

/* Formulas that wait until there are enough for a step. */
typedef struct {
    formula formulas[MOST_FORMULAS];
    uint32_t count;
} gathering;

static void flush(curve_work *work, gathering *g) {
    if (g->count > 0) work_compute(work, g->formulas, g->count);
    g->count = 0;
}

static bool gather(curve_work *work, gathering *g, formula next) {
    g->formulas[g->count++] = next;
    if (g->count < MOST_FORMULAS) return true;
    flush(work, g);
    return work->may_go_on(work);
}

static bool fill_pool(curve_work *work, points pool, points table) {
    for (uint32_t i = 0; i < pool.count; i++) {
        if (!work->may_go_on(work)) return false;
        stride_to(work, pool, i);
    }
    if (!finish_denominator(work, pool)) return false;
    gathering g = {.count = 0};
    for (uint32_t slot = table.y; slot < table.y + table.count; slot++) {
        if (!gather(work, &g, product_of(slot, slot, SLOT_LATER))) return false;
    }
    flush(work, &g);
    return true;
}

/* A prime is taken at a step that is less than the greatest j away, or than half of D. */
static uint64_t covered_before(const partners *p, uint64_t step) {
    const grid *s = &p->grid;
    const uint64_t middle = (grid_first_step(s) + step) * s->d,
                   reach = LARGER(p->greatest_j, s->d / 2);
    return middle > reach ? SMALLER(middle - reach - 1, s->b2 - 1) : 0;
}

/* The products that are still being gathered may be of any step since the last were computed. */
static bool take_pool(curve_work *work, partners *p, points pool, points table, uint64_t first_step,
                      uint64_t *covered) {
    gathering g = {.count = 0};
    for (uint32_t i = 0; i < pool.count; i++) {
        const bool *is_taken = partners_of_step(p, (uint32_t)(first_step + i));
        for (uint32_t entry = 0; entry < table.count; entry++) {
            if (!is_taken[entry]) continue;
            const uint32_t to = SLOT_ACCUMULATOR + g.count;
            if (g.count == 0) *covered = LARGER(*covered, covered_before(p, first_step + i));
            if (!gather(work, &g, product_with_difference(to, to, pool.y + i, table.y + entry)))
                return false;
        }
    }
    flush(work, &g);
    return true;
}

static bool run_steps(curve_work *work, partners *p, uint64_t *covered) {
    const grid *s = &p->grid;
    const points table = {FIRST_TABLE_SLOT, FIRST_TABLE_SLOT + s->table, s->table};
    points pool = {table.z, table.z + pool_size(s), pool_size(s)};
    if (!build_table(work, p, table) || !start_strides(work, s)) return false;
    for (uint64_t step = 0; step < grid_steps(s); step += pool.count) {
        pool.count = (uint32_t)SMALLER(pool.count, grid_steps(s) - step);
        if (!fill_pool(work, pool, table) || !take_pool(work, p, pool, table, step, covered))
            return false;
    }
    *covered = s->b2;
    return true;
}

bool stage2_run(curve_work *work, const grid *s, uint64_t *covered) {
    _Static_assert(ACCUMULATORS == 4, "one step starts the others, and two join them");
    COMPUTE(work, copy_of(SLOT_ACCUMULATOR + 1, SLOT_ONE), copy_of(SLOT_ACCUMULATOR + 2, SLOT_ONE),
            copy_of(SLOT_ACCUMULATOR + 3, SLOT_ONE), copy_of(SLOT_DENOMINATOR, SLOT_ONE));
    point_find_t(work);
    point_make_addend(work, SLOT_Q);
    partners p;
    partners_open(&p, s);
    const bool is_finished = run_steps(work, &p, covered);
    partners_close(&p);
    return is_finished;
}

void stage2_join_accumulators(curve_work *work) {
    COMPUTE(work, product_of(SLOT_SPARE, SLOT_ACCUMULATOR, SLOT_ACCUMULATOR + 1),
            product_of(SLOT_SPARE + 1, SLOT_ACCUMULATOR + 2, SLOT_ACCUMULATOR + 3));
    COMPUTE(work, product_of(SLOT_SPARE, SLOT_SPARE, SLOT_SPARE + 1));
}
