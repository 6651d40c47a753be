#include "engine/fft/cost.h"

#include "base/memory.h"
#include "fft/butterflies.h"

#include <math.h>

typedef struct {
    double work, delay;
} task_cost;

static void add_stage(task_cost *task, uint32_t items, uint32_t threads, double instructions) {
    task->work += DIVIDE_UP(items, 32) * instructions / 2;
    task->delay += DIVIDE_UP(items, threads) * instructions * 2 + 150;
}

static double stage_instructions(uint32_t radix, double per_element) {
    return 2.0 * butterfly_cost(radix) + radix * per_element;
}

double pass_cost(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const radices r = shape.stages;
    const bool rows = kind == ROW_PASS;
    const uint32_t lanes = rows ? 2 * shape.width : shape.width;
    const uint32_t tile = radices_length(r) * lanes, threads = setting->threads;

    task_cost task = {0, 1000};
    add_stage(&task, tile / r.first, threads,
              stage_instructions(r.first, kind == COLUMN_PASS ? 60 : 30));
    if (r.second > 1) add_stage(&task, tile / r.second, threads, stage_instructions(r.second, 30));
    if (rows)
        add_stage(&task, tile / r.last / 2, threads, 2 * stage_instructions(r.last, 35));
    else
        add_stage(&task, tile / r.last, threads, stage_instructions(r.last, 30));
    task.work += tile * (rows ? 0.5 : 0.5 + 1.0 / lanes + 1.0 / lanes / lanes);

    const uint32_t widest = LARGER(r.first, LARGER(r.second, r.last));
    const double needed = LARGER(4 * widest + 60, rows ? 12 * r.last + 30 : 0);
    const double allowed = fmin(255, 65536.0 / (threads * setting->groups_per_unit));
    if (needed > allowed) task.work *= 1 + 2 * (needed - allowed) / needed;

    const uint32_t slots = setting->limits->units * setting->groups_per_unit;
    uint32_t tasks = setting->words / 2 / tile + rows;
    if (kind == COLUMN_PASS && tasks > slots) tasks++;
    const uint32_t rounds = DIVIDE_UP(tasks, slots);
    const uint32_t turns = DIVIDE_UP(tasks, setting->limits->units);
    const double launches = setting->form == PLAN_RESIDENT ? 0 : kind == MIDDLE_PASS ? 2 : 1;
    return turns * task.work + rounds * task.delay + launches * 8000 +
           (kind == MIDDLE_PASS ? 0.5 * setting->words / 2 / setting->limits->units : 0);
}
