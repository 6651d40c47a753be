/* The weights are nanoseconds, fitted to timed plans on an H100. With a device's own bandwidth and
 * cache they rank shapes tolerably on others too, and tuning corrects the rest. */
#include "engine/plan/cost.h"

#include <math.h>

static const double CACHED_TRIP_SAVING = 0.5;
static const double SLABS_UNDER_WAY = 4, CROWDED_WORD = 0.4;
static const double PIPELINED_TASK = 1000; /* waiting for a count, and adding to it */
static const double EXPOSED_WORK = 0.3;    /* the share that slow memory does not hide */
static const double SLOT_TRIPS = 0.5;      /* a batch writes each value to its slot */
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
    /* A batch holds one product while it has both factors of another. */
    const uint32_t waiting = setting->limits->is_batched ? 3 * r.last : 0;
    const double in_product =
        per_number * (LARGER(2 * r.last, held) + r.last + waiting) + of->other_registers / 2;
    const double in_last = per_number * (LARGER(r.last, held) + r.last) + of->other_registers / 2;
    const double need = setting->limits->register_need;
    const double needed = fmax(in_stage, kind == ROW_PASS ? in_product : in_last) * need *
                          (held && need > 1 ? of->cut_register_need : 1);
    return fmax(0,
                1 - thread_registers(setting->limits, setting->threads, setting->groups_per_unit) /
                        needed);
}

static const time_weights *weights_of(const cost_setting *setting) {
    if (setting->limits->is_batched) return &setting->numbers->batch_times;
    return &model_of(setting->numbers, setting->form)->times;
}

/* The share of the data that the cache cannot keep from one pass to the next. */
static double share_missed(const cost_setting *setting) {
    if (setting->limits->is_batched) return 1;
    const double spectrum_bytes = 0.5 * setting->words * setting->numbers->number_bytes;
    return fmax(0, 1 - (double)setting->limits->memory.cache_bytes / spectrum_bytes);
}

/* What each element costs for going through the tile in parts. */
static double parts_cost(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const arithmetic *numbers = setting->numbers;
    const time_weights *of = weights_of(setting);
    const double apart =
        pass_goes_apart(numbers, kind, shape, setting->threads) ? of->apart_element : 0;
    if (!pass_is_cut(numbers, shape)) return apart;
    const bool is_crowded =
        pass_load(kind, shape, setting->threads).numbers > numbers->effort.easily_held;
    return apart + of->cut_element + (shape.warps ? 0 : of->cut_barrier_element) +
           (is_crowded ? of->crowded_element : 0);
}

/* An H100's unit has one store of 256 KiB for its local memory and its cache, divided in coarse
 * steps. The last step leaves the cache little room for the loads that are under way. */
static bool squeezes_cache(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const size_t most_bytes = 182 << 10; /* of tiles, which leaves room for the tables */
    const uint32_t room = pass_room(setting->numbers, kind, shape, setting->threads);
    return room * sizeof(part_pair) * setting->groups_per_unit > most_bytes;
}

/* What each element costs besides its instructions, if so many tiles share the unit. */
static double element_cost(const cost_setting *setting, pass_kind kind, pass_shape shape,
                           double sharers) {
    const time_weights *of = weights_of(setting);
    const double missed = share_missed(setting);
    return (of->unshared_element + (kind == ROW_PASS ? 0 : of->unshared_band_element)) / sharers +
           (shape.warps ? of->cached_squad_element * (1 - missed) : of->group_barrier_element) +
           (shape.stages.third > 1 ? of->fourth_stage_element : 0) +
           (squeezes_cache(setting, kind, shape) ? of->squeezed_element : 0) +
           (shape.unpadded ? of->unpadded_element : 0) + parts_cost(setting, kind, shape);
}

/* What a band's piece of one row costs. Two interleaved rows make one request of the memory. A
 * single column is less than the 32 bytes that the cache reads and writes at once. */
static double band_row_cost(const cost_setting *setting, pass_shape shape) {
    const time_weights *of = weights_of(setting);
    const double request = of->cached_row + of->streamed_row * share_missed(setting);
    return of->narrow_row / shape.width + (shape.width == 1 ? of->single_column_row : 0) +
           request / (shape.interleaves ? 2 : 1);
}

/* A thread of the columns has the loads of two items under way (kernels/transform/stages.cl). For
 * any further one, it waits for the memory again. */
static uint32_t late_loads(const cost_setting *setting, pass_shape shape) {
    const uint32_t items =
        pass_share(COLUMN_PASS, shape, setting->threads) * inner_blocks(shape.stages) * shape.width;
    return LARGER(DIVIDE_UP(items, pass_squad(COLUMN_PASS, shape, setting->threads)), 2) - 2;
}

/* How a pass's tasks fall to the units. */
typedef struct {
    double tasks, unit_tasks, waves;
    double groups; /* that share a unit */
} occupation;

static occupation occupation_of(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const bool rows = kind == ROW_PASS, is_resident = setting->form == PLAN_RESIDENT;
    const uint32_t units = setting->limits->units, at_once = units * setting->groups_per_unit;
    const uint32_t lines = setting->words / 2 / radices_length(shape.stages);
    const uint32_t pairs = lines / 2 + layers_of(setting->numbers, lines);
    uint32_t tasks = DIVIDE_UP(rows ? pairs : lines, shape.width);
    if (setting->limits->is_batched) { /* other values fill every wave */
        const bool repeats =
            kind == COLUMN_PASS && setting->form != PLAN_PORTABLE &&
            !runs_all_bands_at_once(setting->form, tasks, at_once, setting->limits);
        const double share = rows ? (double)pairs / shape.width : tasks + repeats;
        return (occupation){share, share / units, share / at_once, setting->groups_per_unit};
    }
    if (kind == COLUMN_PASS && tasks > at_once) tasks++;
    const uint32_t waves = DIVIDE_UP(tasks, at_once);
    /* The resident form shares out single pairs of rows (kernels/passes/pairs.cl). */
    const uint32_t unit_pairs = DIVIDE_UP(pairs, units), whole_tasks = DIVIDE_UP(tasks, units);
    const double unit_tasks = rows && is_resident ? (double)unit_pairs / shape.width : whole_tasks;
    /* Resident groups cannot fill a last wave with the next pass's tasks. */
    return (occupation){tasks, unit_tasks, waves,
                        is_resident ? unit_tasks / waves
                                    : fmin(unit_tasks, setting->groups_per_unit)};
}

double pass_cost(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const time_weights *of = weights_of(setting);
    const bool rows = kind == ROW_PASS;
    const uint32_t length = radices_length(shape.stages), units = setting->limits->units;
    const occupation load = occupation_of(setting, kind, shape);

    const double tile = (double)length * shape.width * (rows ? 2 : 1);
    /* In a pipeline, one of the middle's two trips and that of the rows go only to the cache. */
    const bool shares_trip = setting->form == PLAN_PIPELINED && kind != COLUMN_PASS;
    const double trips = (kind == MIDDLE_PASS ? 2 : 1) - (shares_trip ? CACHED_TRIP_SAVING : 0);
    const double missed = share_missed(setting);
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
        tile * element_cost(setting, kind, shape, load.groups * (rows ? shape.width : 1));
    if (!rows) task += trips * length * band_row_cost(setting, shape);
    if (rows)
        task += tile * of->kept_element * tile * load.groups / 1000 + shape.width * of->short_row;
    if (shares_trip)
        task += (kind == MIDDLE_PASS ? 2 : 1) * PIPELINED_TASK / setting->groups_per_unit;
    const double wave =
        effort.serial_instructions * of->serial_instruction +
        (kind == COLUMN_PASS ? of->handoff + of->late_load * missed * late_loads(setting, shape)
                             : of->row_wave);
    const double trip = of->streamed_element * missed * load.tasks * tile / units + of->launch;
    const double start = of->warp * setting->threads * setting->groups_per_unit / WARP_THREADS;
    const double work = (shape.staggers_warps ? of->staggered_share : 1) *
                        (load.unit_tasks * task + load.waves * wave + trips * trip + start);
    const double slot_trips = rows && setting->limits->is_batched ? SLOT_TRIPS : 0;
    const double traffic =
        (trips + slot_trips) * missed * setting->words * setting->numbers->number_bytes;
    return fmax(work,
                1e9 * traffic / setting->limits->memory.bytes_per_second + EXPOSED_WORK * work);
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
