#include "engine/plan/store_shape.h"

enum { LONGEST_ROW = 8192, LONGEST_RUN = 8, NUMBERS_AN_OUTPUT = 3, OTHER_NUMBERS = 7 };

/* Counted in instructions. AMD's compiler leaves a longer loop rolled, with its arrays in
 * memory. */
static const double LONGEST_UNROLLED = 8000;

uint32_t store_pair_bins(const device_plan *plan) { return 2 * radices_length(plan->rows.stages); }

uint32_t store_piece_pairs(const device_plan *plan) {
    return DIVIDE_UP(plan_row_pairs(plan), STORE_PIECES);
}

uint64_t store_piece_bytes(const device_plan *plan, uint32_t slots) {
    return (uint64_t)store_piece_pairs(plan) * slots * store_pair_bins(plan) *
           plan->numbers->number_bytes;
}

/* In each layer one row is its own partner, and the last piece may have unused pairs. */
uint64_t store_most_slot_bytes(const arithmetic *numbers, uint32_t words) {
    const uint64_t spare_pairs = layers_of(numbers, words) + STORE_PIECES - 1;
    return (words / 2 + spare_pairs * 2 * SMALLER(LONGEST_ROW, words / 2)) * numbers->number_bytes;
}

/* The kernels' loops unroll no further than the largest radix. */
uint32_t convolution_run(const device_plan *plan, const plan_limits *limits) {
    const double numbers = thread_registers(limits, plan->threads, plan->groups_per_unit) /
                           (plan->numbers->effort.registers_per_number * limits->register_need);
    const radices rows = plan->rows.stages, columns = plan->columns.stages;
    uint32_t run = SMALLER(
        LONGEST_RUN, LARGER(LARGER(rows.first, rows.last), LARGER(columns.first, columns.last)));
    while (run > 1 && (run * NUMBERS_AN_OUTPUT + OTHER_NUMBERS > numbers ||
                       run * run * plan->numbers->effort.product_stage > LONGEST_UNROLLED))
        run--;
    return run;
}
