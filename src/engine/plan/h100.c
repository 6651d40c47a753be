#include "engine/plan/h100.h"

enum { H100_GENERATION = 90, H100_UNITS = 132, H100_LOCAL_MEMORY = 227 << 10 };

/* Between these lengths, in K, the model's plans were timed against others. */
enum { SHORTEST_TIMED = 35, LONGEST_TIMED = 36864 };

/* Only the plans that beat the model's are here, in order of length. */
const h100_row H100_ROWS[] = {
    {1, "resident:64x1:4.8.4x2:6.8.4x1"},
    {0, NULL},
};

bool is_whole_h100(const plan_limits *limits) {
    return limits->ptx_generation == H100_GENERATION && limits->units == H100_UNITS &&
           limits->local_memory == H100_LOCAL_MEMORY;
}

bool h100_memory_find(const device_info *device, memory_speed *speed) {
    const plan_limits whole = limits_of(device, &(engine_request){0});
    if (is_whole_h100(&whole)) *speed = whole.memory;
    return is_whole_h100(&whole);
}

bool h100_was_timed(const arithmetic *numbers, uint32_t words, const plan_limits *limits) {
    return is_whole_h100(limits) && numbers == &FFT_ARITHMETIC && words >= SHORTEST_TIMED << 10 &&
           words <= LONGEST_TIMED << 10;
}

bool h100_plan_find(const arithmetic *numbers, uint32_t words, const plan_limits *limits,
                    device_plan *plan) {
    if (!h100_was_timed(numbers, words, limits)) return false;
    for (const h100_row *row = H100_ROWS; row->plan && row->from_k << 10 <= words; row++) {
        if (plan_parse(row->plan, plan, &(failure){0}) && plan_length(plan) >= words) return true;
    }
    return false;
}
