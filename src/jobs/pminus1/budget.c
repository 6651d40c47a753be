#include "jobs/pminus1/budget.h"

#include "engine/factoring.h"
#include "jobs/pminus1/stage1.h"

#include <math.h>

/* The longest piece of work that cannot be interrupted. Two such pieces may be under way when a
 * stop is requested. */
static const double LONGEST_PIECE_SECONDS = 0.5;

enum { GREATEST_PAIRING_D = 4620, MOST_PLACES_FOR_A_PARTNER = 64 };

static uint64_t slots_that_fit(const budget *b, engine_size size) {
    if (b->memory.total < size.fixed_bytes) return 0;
    return SMALLER(SMALLER(b->memory.total - size.fixed_bytes, b->memory.for_slots) /
                       size.slot_bytes,
                   MOST_SLOTS);
}

bool budget_check_memory(const budget *b, bool has_stage2, failure *why) {
    const grid least = {b->method == METHOD_POLYNOMIAL ? METHOD_POLYNOMIAL : METHOD_PAIRING,
                        .table = 1, .batch = 1};
    const uint32_t slots = has_stage2 ? grid_slots(&least) : STAGE1_SLOTS;
    const engine_size size =
        engine_size_for(&b->sizing, has_stage2 ? STAGE2_REGISTERS : STAGE1_REGISTERS,
                        has_stage2 ? grid_terms(&least) : 0, why);
    if (!size.length) return false;
    if (slots_that_fit(b, size) >= slots) return true;
    return fail_job(
        why,
        "stage %d of P-1 on %s needs at least %.3g GiB of device memory, and has %.3g; raise "
        "--device-memory, or choose a larger device with -d%s",
        has_stage2 ? 2 : 1, modulus_name(b->sizing.modulus).text,
        1.005 * (double)(size.fixed_bytes + slots * size.slot_bytes) / 0x1p30,
        (double)b->memory.total / 0x1p30,
        has_stage2 ? "; or skip that stage with a B2 equal to B1" : "");
}

/* Beyond about 4n steps, a longer batch saves next to nothing. */
static uint32_t best_batch(grid shape, const operation_costs *each, uint64_t slots) {
    shape.batch = 0;
    const uint64_t room = slots - SMALLER(slots, grid_slots(&shape));
    shape.batch = (uint32_t)SMALLER(SMALLER(room, grid_steps(&shape)), 4 * shape.table + 16);
    while (shape.batch > 1 && costs_of_grid(&shape, each).longest_piece > LONGEST_PIECE_SECONDS)
        shape.batch = shape.batch * 7 / 8;
    return shape.batch;
}

static engine_size size_for(const budget *b, const grid *shape) {
    return engine_size_for(&b->sizing, STAGE2_REGISTERS, grid_terms(shape), &(failure){0});
}

bool budget_find_sizes(budget *b, failure *why) {
    if (!engine_sizing_find(&b->request, &b->sizing, why)) return false;
    b->pairing_size = size_for(b, &(grid){.method = METHOD_PAIRING});
    for (size_t i = 0; i < D_CHOICES; i++)
        b->polynomial_sizes[i] =
            size_for(b, &(grid){METHOD_POLYNOMIAL, .table = least_table(d_choice(i))});
    return true;
}

static stage2_plan fit(const budget *b, grid shape, uint64_t b1, engine_size size) {
    shape.batch = shape.method == METHOD_POLYNOMIAL;
    if (!size.length || slots_that_fit(b, size) < grid_slots(&shape) || !grid_is_sound(&shape, b1))
        return (stage2_plan){.seconds = INFINITY};
    const operation_costs each = costs_at_length(b->costs, size.length);
    if (shape.batch) shape.batch = best_batch(shape, &each, slots_that_fit(b, size));
    return (stage2_plan){shape, each, size.fixed_bytes + grid_slots(&shape) * size.slot_bytes,
                         costs_of_grid(&shape, &each).total};
}

stage2_plan budget_fit(const budget *b, grid shape, uint64_t b1) {
    return fit(b, shape, b1, size_for(b, &shape));
}

/* On a device too slow for any other, the smallest table serves, however long its pieces are. */
static void consider(stage2_plan plan, stage2_plan *best) {
    if (plan.seconds < best->seconds &&
        (plan.grid.table == 1 ||
         costs_of_grid(&plan.grid, &plan.each).longest_piece <= LONGEST_PIECE_SECONDS))
        *best = plan;
}

/* A longer table pays until building it costs more than it saves. */
static void consider_pairing(const budget *b, grid shape, uint64_t b1, stage2_plan *best) {
    const uint32_t longest = MOST_PLACES_FOR_A_PARTNER * shape.table;
    for (double last = INFINITY; shape.table <= longest; shape.table += DIVIDE_UP(shape.table, 6)) {
        const stage2_plan plan = fit(b, shape, b1, b->pairing_size);
        if (plan.seconds >= last) break;
        consider(plan, best);
        last = plan.seconds;
    }
}

stage2_plan budget_best(const budget *b, uint64_t b1, uint64_t above, uint64_t b2) {
    stage2_plan best = {.seconds = INFINITY};
    for (size_t i = 0; i < D_CHOICES; i++) {
        const uint32_t d = d_choice(i), least = least_table(d);
        if (b->method != METHOD_PAIRING)
            consider(fit(b, (grid){METHOD_POLYNOMIAL, above, b2, d, least, 0}, b1,
                         b->polynomial_sizes[i]),
                     &best);
        if (b->method != METHOD_POLYNOMIAL && d <= GREATEST_PAIRING_D)
            consider_pairing(b, (grid){METHOD_PAIRING, above, b2, d, least, 0}, b1, &best);
    }
    return best;
}
