#include "engine/fft/planner.h"

#include "base/memory.h"
#include "engine/fft/cost.h"
#include "fft/butterflies.h"

#include <math.h>

enum { LONGEST_AXIS = MAX_RADIX * MAX_RADIX * MAX_RADIX, MAX_AXIS_LENGTHS = 256, MAX_WIDTH = 32 };

typedef struct {
    pass_shape shape;
    double cost;
} choice;

/* Once the group size is fixed the passes are independent: for each length that an axis might
 * have, find its best shape in each role. */
typedef struct {
    uint32_t length;
    choice best[PASS_KINDS];
} axis_choices;

static bool shape_fits(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const radices r = shape.stages;
    if (kind == ROW_PASS) {
        return setting->threads % (8 * shape.width) == 0 &&
               room_fits(shape.width * team_room(r), setting->groups_per_unit, setting->limits);
    }
    return setting->words / 2 / radices_length(r) % shape.width == 0 &&
           r.second * r.last * shape.width <= setting->threads &&
           room_fits(column_room(shape), setting->groups_per_unit, setting->limits);
}

static void consider_radices(const cost_setting *setting, radices stages, axis_choices *axis) {
    for (pass_kind kind = 0; kind < PASS_KINDS; kind++) {
        for (pass_shape shape = {stages, 1}; shape.width <= MAX_WIDTH; shape.width *= 2) {
            if (!shape_fits(setting, kind, shape)) break;
            const double cost = pass_cost(setting, kind, shape);
            if (cost < axis->best[kind].cost) axis->best[kind] = (choice){shape, cost};
        }
    }
}

static axis_choices choose_axis(const cost_setting *setting, uint32_t length) {
    axis_choices axis = {.length = length};
    for (pass_kind kind = 0; kind < PASS_KINDS; kind++) axis.best[kind].cost = INFINITY;
    for (uint32_t first = 2; first <= MAX_RADIX; first++) {
        for (uint32_t last = 2; length % first == 0 && last <= MAX_RADIX; last++) {
            const radices stages = {first, length / (first * last), last};
            if (stages.second <= MAX_RADIX && radices_length(stages) == length)
                consider_radices(setting, stages, &axis);
        }
    }
    return axis;
}

static void improve_plan(const cost_setting *setting, fft_plan *best, double *best_cost) {
    const uint32_t elements = setting->words / 2;
    axis_choices axes[MAX_AXIS_LENGTHS];
    const axis_choices *of_length[LONGEST_AXIS + 1] = {0};
    size_t count = 0;
    for (uint32_t length = 4; length <= LONGEST_AXIS && count < MAX_AXIS_LENGTHS; length++) {
        if (elements % length != 0) continue;
        axes[count] = choose_axis(setting, length);
        of_length[length] = &axes[count++];
    }

    for (size_t c = 0; c < count; c++) {
        for (size_t r = 0; r < count; r++) {
            if (elements / axes[c].length % axes[r].length != 0) continue;
            const uint32_t rest = elements / axes[c].length / axes[r].length;
            const choice columns = axes[c].best[COLUMN_PASS], rows = axes[r].best[ROW_PASS];
            choice middle = {.cost = 0};
            if (rest > 1) {
                if (setting->form == PLAN_RESIDENT || rest > LONGEST_AXIS || !of_length[rest])
                    continue;
                middle = of_length[rest]->best[MIDDLE_PASS];
                if (!middle.shape.width || axes[r].length % middle.shape.width != 0) continue;
            }
            if (columns.cost + middle.cost + rows.cost >= *best_cost) continue;
            *best_cost = columns.cost + middle.cost + rows.cost;
            *best = (fft_plan){setting->form, setting->threads, setting->groups_per_unit,
                               columns.shape, middle.shape,     rows.shape};
        }
    }
}

bool planner_choose(plan_form form, uint32_t words, const plan_limits *limits, fft_plan *plan) {
    static const uint32_t GROUP_SIZES[] = {32,  64,  96,  128, 160, 192,
                                           256, 320, 384, 448, 512, 1024};
    static const uint32_t GROUPS_PER_UNIT[] = {1, 2, 3, 4, 8};
    /* Without a cap on registers, only one group to a unit is sure to be resident. */
    const bool may_share = limits->is_gpu && (form != PLAN_RESIDENT || limits->unit_registers);

    double best_cost = INFINITY;
    for (size_t t = 0; t < COUNT_OF(GROUP_SIZES) && GROUP_SIZES[t] <= limits->max_threads; t++) {
        for (size_t g = 0; g < (may_share ? COUNT_OF(GROUPS_PER_UNIT) : 1); g++) {
            const cost_setting setting = {limits, form, words, GROUP_SIZES[t], GROUPS_PER_UNIT[g]};
            if (setting.threads * setting.groups_per_unit <= 1024)
                improve_plan(&setting, plan, &best_cost);
        }
    }
    return best_cost < INFINITY;
}
