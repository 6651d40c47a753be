/* The weights are nanoseconds, fitted to timed plans on an H100. With a device's own bandwidth and
 * cache they rank shapes tolerably on others too, and tuning corrects the rest. */
#include "engine/plan/cost.h"

#include <math.h>

static const double CACHED_TRIP_SAVING = 0.5;
static const double SLABS_UNDER_WAY = 4, CROWDED_WORD = 0.4;
static const double PIPELINED_TASK = 1000; /* waiting for a count, and adding to it */
static const double EXPOSED_WORK = 0.3;    /* the share that slow memory does not hide */
static const double STAGGERED_PASS = 0.95; /* its time, as a share of the unstaggered */
static const double EXTRA_TRIP_MARGIN = 1.6;
static const double LARGE_PART_SHARE = 0.72; /* of a number's registers, with its addresses */

typedef struct {
    double warp_instructions, serial_instructions;
} task_effort;

/* Squads that each take `share` of the first stage's outputs run `each` items for every one. */
static void add_stage(task_effort *effort, uint32_t outputs, uint32_t share, uint32_t each,
                      uint32_t squad, double instructions) {
    const uint32_t warp_items = outputs / share * DIVIDE_UP(share * each, WARP_THREADS) +
                                DIVIDE_UP(outputs % share * each, WARP_THREADS);
    const uint32_t rounds = DIVIDE_UP(share * each, squad);
    effort->warp_instructions += warp_items * instructions;
    effort->serial_instructions += rounds * instructions;
}

/* A butterfly's instructions, forward and inverse, with its loads, stores and twiddles. */
static double stage_instructions(const arithmetic_effort *of, uint32_t radix, double per_element) {
    return 2.0 * of->butterfly(radix) + radix * per_element;
}

static task_effort effort_of(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const arithmetic_effort *of = &setting->numbers->effort;
    const radices r = shape.stages;
    const bool rows = kind == ROW_PASS;
    const uint32_t lanes = rows ? 2 : shape.width,
                   threads = pass_threads(kind, shape, setting->threads);
    const uint32_t squad = pass_squad(kind, shape, setting->threads);
    const uint32_t share = pass_share(kind, shape, setting->threads);

    task_effort effort = {0, 0};
    add_stage(
        &effort, 1, 1, inner_blocks(r) * r.last * lanes, threads,
        stage_instructions(of, r.first, kind == COLUMN_PASS ? of->carry_stage : of->first_stage));
    const uint32_t inner[] = {r.second, r.third};
    for (size_t i = 0; i < COUNT_OF(inner) && inner[i] > 1; i++) {
        add_stage(&effort, r.first, share, inner[1 - i] * r.last * lanes, squad,
                  stage_instructions(of, inner[i], of->inner_stage));
    }
    add_stage(&effort, r.first, share, inner_blocks(r) * (rows ? 1 : lanes), squad,
              rows ? 2 * stage_instructions(of, r.last, of->product_stage)
                   : stage_instructions(of, r.last, of->last_stage));
    effort.warp_instructions *= rows ? shape.width : 1;
    return effort;
}

static double share_spilled(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const arithmetic_effort *of = &setting->numbers->effort;
    const radices r = shape.stages;
    const uint32_t held =
        pass_is_cut(setting->numbers, shape) ? pass_load(kind, shape, setting->threads).numbers : 0;
    /* A DFT across layers keeps its inputs' sums and differences, which a cut tile has no room for.
     * They count as about one more number for each layer, and as none below four layers. */
    const uint32_t first = r.first + (held ? layers_of(setting->numbers, r.first) / 4 * 4 : 0);
    const uint32_t largest = LARGER(LARGER(first, r.second), LARGER(r.third, r.last));
    const double per_number =
        of->registers_per_number *
        (pass_goes_apart(setting->numbers, kind, shape, setting->threads) ? LARGE_PART_SHARE : 1);
    const double in_stage = per_number * LARGER(largest, held) + of->other_registers;
    const double in_product =
        per_number * (LARGER(2 * r.last, held) + r.last) + of->other_registers / 2;
    const double in_last = per_number * (LARGER(r.last, held) + r.last) + of->other_registers / 2;
    const double need = setting->limits->register_need;
    const double needed = fmax(in_stage, kind == ROW_PASS ? in_product : in_last) * need *
                          (held && need > 1 ? of->cut_register_need : 1);
    return fmax(0,
                1 - thread_registers(setting->limits, setting->threads, setting->groups_per_unit) /
                        needed);
}

/* What each element costs for going through the tile in parts. */
static double parts_cost(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const arithmetic *numbers = setting->numbers;
    const arithmetic_effort *of = &numbers->effort;
    const double apart =
        pass_goes_apart(numbers, kind, shape, setting->threads) ? of->apart_element : 0;
    if (!pass_is_cut(numbers, shape)) return apart;
    const bool is_crowded = pass_load(kind, shape, setting->threads).numbers > of->easily_held;
    return apart + of->cut_element + (shape.warps ? 0 : of->cut_barrier_element) +
           (is_crowded ? of->crowded_element : 0);
}

double pass_cost(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const arithmetic_effort *of = &setting->numbers->effort;
    const memory_speed memory = setting->limits->memory;
    const bool rows = kind == ROW_PASS;
    const uint32_t length = radices_length(shape.stages), units = setting->limits->units;
    const uint32_t at_once = units * setting->groups_per_unit, lines = setting->words / 2 / length;
    const uint32_t pairs = lines / 2 + layers_of(setting->numbers, lines);
    uint32_t tasks = DIVIDE_UP(rows ? pairs : lines, shape.width);
    if (kind == COLUMN_PASS && tasks > at_once) tasks++;
    const uint32_t waves = DIVIDE_UP(tasks, at_once);
    /* The resident form shares out single pairs of rows (kernels/passes/pairs.cl). */
    const uint32_t unit_pairs = DIVIDE_UP(pairs, units), whole_tasks = DIVIDE_UP(tasks, units);
    const double unit_tasks =
        rows && setting->form == PLAN_RESIDENT ? (double)unit_pairs / shape.width : whole_tasks;

    const double tile = (double)length * shape.width * (rows ? 2 : 1);
    /* In a pipeline, one of the middle's two trips and that of the rows go only to the cache. */
    const bool shares_trip = setting->form == PLAN_PIPELINED && kind != COLUMN_PASS;
    const double trips = (kind == MIDDLE_PASS ? 2 : 1) - (shares_trip ? CACHED_TRIP_SAVING : 0);
    const double spectrum_bytes = 0.5 * setting->words * setting->numbers->number_bytes;
    const double missed = fmax(0, 1 - (double)memory.cache_bytes / spectrum_bytes);
    const double sharers = fmin(unit_tasks, setting->groups_per_unit) * (rows ? shape.width : 1);
    const task_effort effort = effort_of(setting, kind, shape);
    const double spilled = share_spilled(setting, kind, shape);
    /* With no cap, a compiler would sooner let fewer groups share the unit than spill. */
    if (spilled > 0 && !setting->limits->caps_registers && setting->groups_per_unit > 1)
        return INFINITY;
    /* Other makers' compilers spill far more than the excess, if a thread holds a cut tile. */
    if (spilled > 0 && setting->limits->register_need > 1 && pass_is_cut(setting->numbers, shape))
        return INFINITY;

    double task =
        effort.warp_instructions * (of->warp_instruction + of->spilled_instruction * spilled) +
        tile * (of->unshared_element / sharers + (shape.warps ? 0 : of->group_barrier_element) +
                (shape.unpadded ? of->unpadded_element : 0) + parts_cost(setting, kind, shape));
    const double sides = shape.interleaves ? 2 : 1; /* the rows that share a piece of memory */
    if (!rows)
        task += trips * length / sides *
                (of->narrow_row / (sides * shape.width) + of->streamed_row * missed);
    if (shares_trip)
        task += (kind == MIDDLE_PASS ? 2 : 1) * PIPELINED_TASK / setting->groups_per_unit;
    const double wave = effort.serial_instructions * of->serial_instruction +
                        (kind == COLUMN_PASS ? of->handoff : 0);
    const double trip = of->streamed_element * missed * tasks * tile / units +
                        (setting->form == PLAN_RESIDENT ? 0 : of->launch);
    const double work = (shape.staggers_warps ? STAGGERED_PASS : 1) *
                        (unit_tasks * task + waves * wave + trips * trip);
    const double transfer = 1e9 * trips * 2 * missed * spectrum_bytes / memory.bytes_per_second;
    return fmax(work, transfer + EXPOSED_WORK * work);
}

double slab_cost(const cost_setting *setting, uint32_t height) {
    if (setting->form != PLAN_PIPELINED) return 0;
    const double slab_bytes = (double)setting->words / height * setting->numbers->number_bytes;
    const double crowding =
        fmin(1, SLABS_UNDER_WAY * slab_bytes / (double)setting->limits->memory.cache_bytes);
    return crowding * CROWDED_WORD * setting->words / setting->limits->units;
}

double third_axis_handicap(const cost_setting *setting) {
    return setting->limits->is_gpu && setting->form != PLAN_PIPELINED ? EXTRA_TRIP_MARGIN : 1;
}
