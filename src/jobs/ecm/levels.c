#include "jobs/ecm/levels.h"

#include "base/memory.h"

#include <math.h>

/* As GIMPS tallies them. */
static const ecm_level LEVELS[] = {
    {25, 50000, 280},     {30, 250000, 640},     {35, 1000000, 1580},    {40, 3000000, 4700},
    {45, 11000000, 9700}, {50, 44000000, 17100}, {55, 110000000, 46500}, {60, 260000000, 112000}};

/* What a curve is worth beside one with the same B1 and B2 = 100 B1, by Prime95's fit. */
static double worth_of(double b1, double b2) {
    const double reach = log10(fmax(b2 / b1, 1)) / 2;
    return 0.11343 + 0.88657 * pow(reach, 1.96617 - 0.06781 * log10(b1));
}

/* A curve with a higher B1 counts for more, by the root of its greater cost. */
static double curves_towards(const ecm_level *level, const json_t *results) {
    double curves = 0;
    EACH_JSON(result, results) {
        const double b1 = json_number_in(result, "b1"), excess = b1 / (double)level->b1;
        if (excess >= 1)
            curves += fmax(json_number_in(result, "curves"), 0) * sqrt(excess) *
                      worth_of(b1, json_number_in(result, "b2"));
    }
    return curves;
}

ecm_level level_after(const json_t *results) {
    for (const ecm_level *level = LEVELS; level < LEVELS + COUNT_OF(LEVELS); level++) {
        const double lacking = round(level->curves - curves_towards(level, results));
        if (lacking >= 1) return (ecm_level){level->digits, level->b1, (uint32_t)lacking};
    }
    return LEVELS[COUNT_OF(LEVELS) - 1];
}

uint32_t level_digits(uint64_t b1) {
    uint32_t digits = 0;
    for (size_t i = 0; i < COUNT_OF(LEVELS) && LEVELS[i].b1 <= b1; i++) digits = LEVELS[i].digits;
    return digits;
}
