#include "engine/plan/plan.h"

enum { MOST_HELD = 32 }; /* numbers, by one thread; no GPU has the registers for more */

/* Twiddles that stay in global memory need the first-level cache to themselves at any length. */
bool plan_is_streaming(const device_plan *plan, const plan_limits *limits) {
    return limits->ptx_generation && (!plan->numbers->has_local_twiddles ||
                                      plan_spectrum_bytes(plan) > limits->memory.cache_bytes);
}

size_t plan_spectrum_bytes(const device_plan *plan) {
    return (size_t)plan_length(plan) / 2 * plan->numbers->number_bytes;
}

uint32_t plan_row_count(const device_plan *plan) {
    return radices_length(plan->columns.stages) *
           (plan_has_middle(plan) ? radices_length(plan->middle.stages) : 1);
}

uint32_t plan_length(const device_plan *plan) {
    return 2 * plan_row_count(plan) * radices_length(plan->rows.stages);
}

uint32_t plan_span(const device_plan *plan) {
    return plan_length(plan) / 2 / radices_length(plan->columns.stages);
}

uint32_t plan_bands(const device_plan *plan) { return plan_span(plan) / plan->columns.width; }

/* Goes from position `start` of the stages before these to the middle element of each of these,
 * which is its input 0 (kernels/transform/stages.cl). */
static uint32_t middle_position(uint32_t start, radices r) {
    const uint32_t stages[] = {r.first, r.second, r.third, r.last};
    for (size_t i = 0; i < COUNT_OF(stages); i++) start = start * stages[i] + stages[i] / 2;
    return start;
}

uint32_t plan_first_word(const device_plan *plan) {
    radices columns = plan->columns.stages;
    columns.first = 1; /* the first stage of all has no twiddles, and counts from its first input */
    uint32_t element = middle_position(0, columns);
    if (plan_has_middle(plan)) element = middle_position(element, plan->middle.stages);
    element = middle_position(element, plan->rows.stages);
    /* Word 0 must also be of sequence 0 (kernels/ntt/layers.cl). */
    const uint32_t layers = layers_of(plan->numbers, plan_length(plan));
    while (element % layers) element += plan_length(plan) / 2 / layers;
    return 2 * element;
}

/* In each layer, a cyclic transform has one or two rows that are their own mirrors, and a
 * negacyclic one has one or none. */
static uint32_t mirrored_pairs(const device_plan *plan, uint32_t rows) {
    const uint32_t layers = layers_of(plan->numbers, rows);
    return layers * ((rows / layers - plan->is_negacyclic) / 2 + 1);
}

uint32_t plan_slabs(const device_plan *plan) {
    return mirrored_pairs(plan, radices_length(plan->columns.stages));
}

uint32_t plan_row_pairs(const device_plan *plan) {
    return mirrored_pairs(plan, plan_row_count(plan));
}

uint32_t plan_slab_row_tasks(const device_plan *plan) {
    return DIVIDE_UP(plan_row_count(plan) / radices_length(plan->columns.stages), plan->rows.width);
}

uint32_t plan_row_tasks(const device_plan *plan) {
    if (!plan_has_middle(plan)) return DIVIDE_UP(plan_row_pairs(plan), plan->rows.width);
    return plan_slabs(plan) * plan_slab_row_tasks(plan);
}

uint32_t plan_middle_bands(const device_plan *plan) {
    return radices_length(plan->rows.stages) / plan->middle.width;
}

/* A slab has two rows of the columns' output, which go through the middle pass both ways. */
uint32_t plan_step_tasks(const device_plan *plan) {
    return 2 * 2 * plan_middle_bands(plan) + plan_slab_row_tasks(plan);
}

/* Half of the tasks that run at once lie between one that finishes a pass and one that needs it. */
uint32_t plan_lag(const device_plan *plan, const plan_limits *limits) {
    return DIVIDE_UP(limits->units * plan->groups_per_unit / 2, plan_step_tasks(plan));
}

uint32_t plan_pipeline_tasks(const device_plan *plan, const plan_limits *limits) {
    return (plan_slabs(plan) + 2 * plan_lag(plan, limits)) * plan_step_tasks(plan);
}

uint32_t plan_concurrent_groups(const device_plan *plan, const plan_limits *limits) {
    return SMALLER(limits->units * plan->groups_per_unit,
                   LARGER(plan_bands(plan), plan_row_tasks(plan)));
}

/* A batch's groups start in order, so those of the oldest matrix are all on the chip if each could
 * have a unit. Half as many leaves room for a driver that lends out only some. */
bool runs_all_bands_at_once(plan_form form, uint32_t bands, uint32_t groups,
                            const plan_limits *limits) {
    if (form == PLAN_RESIDENT) return bands <= groups;
    return limits->is_batched && bands <= DIVIDE_UP(limits->units, 2);
}

bool plan_runs_all_bands_at_once(const device_plan *plan, const plan_limits *limits) {
    return runs_all_bands_at_once(plan->form, plan_bands(plan),
                                  plan_concurrent_groups(plan, limits), limits);
}

bool plan_is_single_wave(const device_plan *plan, const plan_limits *limits) {
    return plan->form == PLAN_RESIDENT &&
           LARGER(plan_bands(plan), plan_row_tasks(plan)) <= limits->units;
}

/* With 256 threads on a unit, each has the most registers that a thread can have. The weights take
 * some of them for each input of the columns' first stage. */
bool plan_keeps_invariants(const device_plan *plan, const plan_limits *limits) {
    enum { MOST_THREADS = 256, LARGEST_FIRST_RADIX = 4 };
    return plan_is_single_wave(plan, limits) &&
           plan->threads * plan->groups_per_unit <= MOST_THREADS &&
           plan->columns.stages.first <= LARGEST_FIRST_RADIX;
}

/* A pipeline's three passes share one trip. The portable form's register is smaller than that. */
uint32_t plan_trips(const device_plan *plan) {
    return (plan_has_middle(plan) && plan->form != PLAN_PIPELINED ? 4u : 2u) +
           (plan->form == PLAN_PORTABLE);
}

uint64_t plan_traffic(const device_plan *plan) {
    const arithmetic *numbers = plan->numbers;
    const bool is_portable = plan->form == PLAN_PORTABLE;
    const uint64_t digits = is_portable ? (uint64_t)plan_length(plan) * numbers->digit_bytes : 0;
    const uint64_t carries =
        (uint64_t)plan_length(plan) / 2 / plan->columns.width * sizeof(int64_t);
    return 2 * ((plan_trips(plan) - is_portable) * plan_spectrum_bytes(plan) + digits + carries) +
           plan_row_twiddle_bytes(plan);
}

uint32_t plan_row_records(const device_plan *plan) {
    const uint32_t rows = plan_row_count(plan);
    return rows / layers_of(plan->numbers, rows) / 2 + 1;
}

uint64_t plan_row_twiddle_bytes(const device_plan *plan) {
    const record_layout rows =
        pass_record(plan->numbers, ROW_PASS, plan->rows.stages, plan_row_count(plan));
    return (uint64_t)plan_row_records(plan) * record_length(rows) * plan->numbers->twiddle_bytes;
}

bool pass_has_radices(const arithmetic *numbers, pass_kind kind, radices r) {
    const uint32_t others = numbers->other_radices, inner = others | 1 << 1;
    return (kind == COLUMN_PASS ? numbers->outermost_radices : others) >> r.first &
           inner >> r.second & inner >> r.third &
           (kind == ROW_PASS ? numbers->product_radices : others) >> r.last & 1;
}

uint32_t pass_first_items(pass_kind kind, pass_shape pass) {
    return inner_blocks(pass.stages) * pass.stages.last * (kind == ROW_PASS ? 2 : pass.width);
}

static const char *parts_fault(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                               uint32_t threads) {
    if (pass.parts == 1) return NULL;
    if (kind == MIDDLE_PASS) return "the middle pass takes its numbers whole";
    if (pass.parts > numbers->number_pieces) return "this engine's numbers have only two parts";
    if (!pass_is_cut(numbers, pass))
        return kind == ROW_PASS ? NULL : "this engine's columns take the mark /3, and not /2";
    return pass_load(kind, pass, threads).numbers > MOST_HELD
               ? "a thread would hold too many numbers; give the tile more threads"
               : NULL;
}

const char *pass_fault(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                       uint32_t threads) {
    const uint32_t sharing = pass_threads(kind, pass, threads);
    if (kind == ROW_PASS && threads % pass.width != 0)
        return "the rows' width must divide the threads";
    if (pass.is_persistent && kind != COLUMN_PASS) return "only the columns take the mark r";
    if (pass.interleaves && kind != COLUMN_PASS) return "only the columns take the mark i";
    if (pass.interleaves && (radices_length(pass.stages) / pass.stages.last % 2 != 0 ||
                             layers_of(numbers, pass.stages.first) > 1))
        return "these columns' radices do not let mirrored rows go in pairs, as the mark i needs";
    if (pass.staggers_warps && kind == MIDDLE_PASS)
        return "the middle pass does not take the mark s";
    if (kind == COLUMN_PASS && sharing < pass_first_items(kind, pass))
        return "the columns' first stage needs a thread for each butterfly";
    if (sharing % pass_squad(kind, pass, threads) != 0)
        return "a pass by warps needs a multiple of 32 threads, of 64 for w2, or of 128 for w4";
    /* Teams of rows, or bands wider than a warp, would need numbered barriers of another size at
     * the same time. */
    if (pass.warps > 1 && pass.width > (kind == ROW_PASS ? 1 : WARP_THREADS))
        return "w2 and w4 cannot go with so great a width";
    return parts_fault(numbers, kind, pass, threads);
}

/* The inputs of a row's first butterfly must all have the same place in their bands. */
static bool interleaving_suits_rows(pass_shape columns, pass_shape rows) {
    return !columns.interleaves ||
           inner_blocks(rows.stages) * rows.stages.last % columns.width == 0;
}

const char *plan_fault(const device_plan *plan) {
    const radices columns = plan->columns.stages;
    const uint32_t row_length = radices_length(plan->rows.stages);
    const uint32_t middle_length = plan_has_middle(plan) ? radices_length(plan->middle.stages) : 1;
    if ((uint64_t)radices_length(columns) * middle_length * row_length > 1 << 30)
        return "it is far too long";
    if (!pass_has_radices(plan->numbers, COLUMN_PASS, columns) ||
        (plan_has_middle(plan) &&
         !pass_has_radices(plan->numbers, MIDDLE_PASS, plan->middle.stages)) ||
        !pass_has_radices(plan->numbers, ROW_PASS, plan->rows.stages))
        return "this engine lacks one of its radices in that place";
    if (plan_length(plan) / 2 / radices_length(columns) % plan->columns.width != 0 ||
        (plan_has_middle(plan) && row_length % plan->middle.width != 0))
        return "a width does not divide the number of columns";
    const char *fault = pass_fault(plan->numbers, COLUMN_PASS, plan->columns, plan->threads);
    if (!fault) fault = pass_fault(plan->numbers, ROW_PASS, plan->rows, plan->threads);
    if (!fault && plan_has_middle(plan))
        fault = pass_fault(plan->numbers, MIDDLE_PASS, plan->middle, plan->threads);
    if (fault) return fault;
    if (!has_form(plan->numbers, plan->form))
        return "this engine has only the portable and fused forms";
    if (plan->form == PLAN_RESIDENT && plan_has_middle(plan))
        return "the resident form has only two axes";
    if (plan->form == PLAN_PIPELINED && !plan_has_middle(plan))
        return "the pipelined form has three axes";
    if (plan->columns.interleaves && plan_has_middle(plan))
        return "only a plan with two axes takes the mark i";
    if (!interleaving_suits_rows(plan->columns, plan->rows))
        return "with the mark i, the columns' width must divide the product of the rows' later "
               "radices";
    return NULL;
}

record_layout pass_record(const arithmetic *numbers, pass_kind kind, radices stages,
                          uint32_t rows_before) {
    return (record_layout){stages, rows_before / layers_of(numbers, rows_before),
                           layers_of(numbers, stages.first),
                           numbers->lists_column_twiddles && kind == COLUMN_PASS, false};
}

uint32_t pass_threads(pass_kind kind, pass_shape pass, uint32_t threads) {
    return kind == ROW_PASS ? threads / pass.width : threads;
}

uint32_t pass_squad(pass_kind kind, pass_shape pass, uint32_t threads) {
    return pass.warps ? pass.warps * WARP_THREADS : pass_threads(kind, pass, threads);
}

uint32_t pass_share(pass_kind kind, pass_shape pass, uint32_t threads) {
    const uint32_t squads = pass_threads(kind, pass, threads) / pass_squad(kind, pass, threads);
    const uint32_t together = pass.interleaves && squads > 1 ? 2 : 1;
    return DIVIDE_UP(pass.stages.first, together * squads) * together;
}

bool pass_is_cut(const arithmetic *numbers, pass_shape pass) {
    return pass.parts == numbers->number_pieces;
}

thread_load pass_load(pass_kind kind, pass_shape pass, uint32_t threads) {
    const radices r = pass.stages;
    const uint32_t sharing = pass_threads(kind, pass, threads),
                   squad = pass_squad(kind, pass, threads);
    const uint32_t first_items = pass_first_items(kind, pass);
    const uint32_t squad_numbers = pass_share(kind, pass, threads) * first_items;
    const uint32_t item_sizes[] = {r.second, r.third, r.last * (kind == ROW_PASS ? 2 : 1)};
    thread_load most = {DIVIDE_UP(first_items, sharing), DIVIDE_UP(first_items, sharing) * r.first};
    for (size_t i = 0; i < COUNT_OF(item_sizes); i++) {
        if (item_sizes[i] == 1) continue;
        const uint32_t turns = DIVIDE_UP(squad_numbers / item_sizes[i], squad);
        most =
            (thread_load){LARGER(most.turns, turns), LARGER(most.numbers, turns * item_sizes[i])};
    }
    return most;
}

/* Only the rows can take a number's parts in separate sweeps: the columns' carries need them all at
 * once. With a cut tile, separate sweeps pay where a thread would otherwise run short of registers.
 */
bool pass_goes_apart(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads) {
    if (kind != ROW_PASS || !has_parts(numbers) || pass.parts == 1) return false;
    return !pass_is_cut(numbers, pass) ||
           pass_load(kind, pass, threads).numbers > numbers->effort.easily_held;
}

/* Local memory serves 128 bytes at once, if their addresses differ modulo 128. */
static uint32_t sites_at_once(const arithmetic *numbers, pass_shape pass) {
    return pass_is_cut(numbers, pass) ? 16 : 8;
}

/* In the last stage, neighbouring threads take `in_step` lanes from each of several blocks. */
uint32_t pass_pitch(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads) {
    const uint32_t in_step = kind == ROW_PASS ? 1 : pass.width;
    const uint32_t size =
        pass.stages.third * pass.stages.last * (kind == ROW_PASS ? 2 : pass.width);
    const bool gains = in_step < sites_at_once(numbers, pass) && size / in_step % 2 == 0;
    return gains && !pass.unpadded && !pass_goes_apart(numbers, kind, pass, threads)
               ? size + in_step
               : size;
}

/* With interleaved rows, half of those threads are in the next branch. */
uint32_t pass_branch_padding(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                             uint32_t threads) {
    const uint32_t at_once = sites_at_once(numbers, pass);
    if (!pass.interleaves || pass.unpadded || pass.width >= at_once) return 0;
    const uint32_t branch = pass.stages.second * pass_pitch(numbers, kind, pass, threads);
    return (at_once + at_once / 2 - branch % at_once) % at_once;
}

uint32_t pass_swizzle(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                      uint32_t threads) {
    if (!pass_goes_apart(numbers, kind, pass, threads)) return 0;
    const uint32_t least = SMALLER(pass.stages.second, pass_pitch(numbers, kind, pass, threads));
    return SMALLER(least, sites_at_once(numbers, pass)) - 1;
}

static uint32_t twiddle_room(const arithmetic *numbers, pass_kind kind, radices r,
                             uint32_t first_copies) {
    if (!numbers->has_local_twiddles) return 0;
    return record_parts_of(pass_record(numbers, kind, r, 1)).first +
           first_copies * twiddle_count(r.first);
}

uint32_t pass_room(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads) {
    const radices r = pass.stages;
    const uint32_t sites = r.first * (r.second * pass_pitch(numbers, kind, pass, threads) +
                                      pass_branch_padding(numbers, kind, pass, threads));
    const uint32_t tile = DIVIDE_UP(sites * DIVIDE_UP(numbers->number_pieces, pass.parts), 2);
    if (kind == COLUMN_PASS) return tile;
    const uint32_t squads = pass_threads(kind, pass, threads) / pass_squad(kind, pass, threads);
    return (tile + twiddle_room(numbers, kind, r, squads)) * (kind == ROW_PASS ? pass.width : 1);
}

uint32_t column_table_room(const arithmetic *numbers, pass_shape columns) {
    const radices r = columns.stages;
    const uint32_t weights = r.first + inner_blocks(r) * r.last + 2 * columns.width;
    return weights + twiddle_room(numbers, COLUMN_PASS, r, 0);
}

/* Rows that go in sweeps have no counters, and may fill 32 or 64 KiB exactly. */
uint32_t counter_room(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                      uint32_t threads) {
    return !pass_goes_apart(numbers, kind, pass, threads);
}

/* The resident kernel keeps the columns' tables through the row pass. */
static uint32_t plan_room(const device_plan *plan) {
    const arithmetic *numbers = plan->numbers;
    const uint32_t tables = column_table_room(numbers, plan->columns);
    const uint32_t columns = pass_room(numbers, COLUMN_PASS, plan->columns, plan->threads) + tables;
    const uint32_t middle =
        plan_has_middle(plan) ? pass_room(numbers, MIDDLE_PASS, plan->middle, plan->threads) : 0;
    const uint32_t rows = pass_room(numbers, ROW_PASS, plan->rows, plan->threads) +
                          (plan->form == PLAN_RESIDENT ? tables : 0);
    return LARGER(LARGER(columns, middle) +
                      counter_room(numbers, COLUMN_PASS, plan->columns, plan->threads),
                  rows + counter_room(numbers, ROW_PASS, plan->rows, plan->threads));
}

bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits) {
    const uint32_t size = room * sizeof(part_pair);
    const uint32_t driver_reserve = limits->ptx_generation ? 1024 + 128 : 0;
    return size <= limits->local_memory &&
           (size + driver_reserve) * groups_per_unit <= limits->unit_local_memory;
}

bool plan_fits(const device_plan *plan, const plan_limits *limits) {
    return plan->threads <= limits->max_threads &&
           room_fits(plan_room(plan), plan->groups_per_unit, limits);
}
