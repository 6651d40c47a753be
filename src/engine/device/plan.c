#include "engine/device/plan.h"

#include "base/memory.h"

enum { MOST_CACHED_BYTES = 20 << 20, UNIT_REGISTERS = 65536 };

bool plan_is_streaming(const device_plan *plan, const plan_limits *limits) {
    return limits->ptx_generation && plan_spectrum_bytes(plan) > MOST_CACHED_BYTES;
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

uint32_t plan_bands(const device_plan *plan) {
    return plan_length(plan) / 2 / radices_length(plan->columns.stages) / plan->columns.width;
}

uint32_t plan_slabs(const device_plan *plan) {
    const uint32_t height = radices_length(plan->columns.stages);
    return height / 2 + layers_of(plan->numbers, height);
}

uint32_t plan_row_tasks(const device_plan *plan) {
    if (!plan_has_middle(plan)) return DIVIDE_UP(plan_slabs(plan), plan->rows.width);
    return plan_slabs(plan) * DIVIDE_UP(radices_length(plan->middle.stages), plan->rows.width);
}

uint32_t plan_middle_bands(const device_plan *plan) {
    return radices_length(plan->rows.stages) / plan->middle.width;
}

static uint32_t step_tasks(const device_plan *plan) {
    return 2 * 2 * plan_middle_bands(plan) + plan_row_tasks(plan) / plan_slabs(plan);
}

/* Half of the tasks that run at once lie between one that finishes a pass and one that needs it. */
uint32_t plan_lag(const device_plan *plan, const plan_limits *limits) {
    return DIVIDE_UP(limits->units * plan->groups_per_unit / 2, step_tasks(plan));
}

uint32_t plan_pipeline_tasks(const device_plan *plan, const plan_limits *limits) {
    return (plan_slabs(plan) + 2 * plan_lag(plan, limits)) * step_tasks(plan);
}

uint32_t plan_concurrent_groups(const device_plan *plan, const plan_limits *limits) {
    return SMALLER(limits->units * plan->groups_per_unit,
                   LARGER(plan_bands(plan), plan_row_tasks(plan)));
}

/* Registers are dealt out in eights, to warps that each live in one quarter of a unit. */
uint32_t thread_registers(uint32_t threads, uint32_t groups_per_unit) {
    const uint32_t warps = DIVIDE_UP(DIVIDE_UP(threads, WARP_THREADS) * groups_per_unit, 4) * 4;
    return SMALLER(UNIT_REGISTERS / (WARP_THREADS * warps) / 8 * 8, 255);
}

bool pass_has_radices(const arithmetic *numbers, pass_kind kind, radices r) {
    const uint32_t others = numbers->other_radices, inner = others | 1 << 1;
    return (kind == COLUMN_PASS ? numbers->outermost_radices : others) >> r.first &
           inner >> r.second & inner >> r.third &
           (kind == ROW_PASS ? numbers->product_radices : others) >> r.last & 1;
}

record_layout pass_record(const arithmetic *numbers, pass_kind kind, radices stages,
                          uint32_t rows_before) {
    return (record_layout){stages, rows_before / layers_of(numbers, rows_before),
                           layers_of(numbers, stages.first),
                           numbers->is_exact && kind == COLUMN_PASS};
}

uint32_t pass_threads(pass_kind kind, pass_shape pass, uint32_t threads) {
    return kind == ROW_PASS ? threads / pass.width : threads;
}

/* Local memory serves eight pieces of 16 bytes at once if their places differ modulo 8. In the last
 * stage, neighbouring threads take `in_step` lanes from each of several blocks. */
uint32_t pass_pitch(pass_kind kind, pass_shape pass) {
    const uint32_t in_step = kind == ROW_PASS ? 1 : pass.width;
    const uint32_t size = pass.stages.last * (kind == ROW_PASS ? 2 : pass.width);
    return in_step < 8 && size / in_step % 2 == 0 ? size + in_step : size;
}

/* Exact numbers leave their twiddles in global memory. */
static uint32_t twiddle_room(const arithmetic *numbers, pass_kind kind, radices r,
                             uint32_t first_copies) {
    if (numbers->is_exact) return 0;
    return record_length(pass_record(numbers, kind, r, 1)) - r.first + first_copies * r.first;
}

uint32_t pass_room(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads) {
    const radices r = pass.stages;
    const uint32_t slots = r.first * inner_blocks(r) * pass_pitch(kind, pass);
    const uint32_t tile = DIVIDE_UP(slots * numbers->number_bytes, (uint32_t)sizeof(part_pair));
    if (kind == COLUMN_PASS) return tile;
    const uint32_t squads = pass.by_warps ? pass_threads(kind, pass, threads) / WARP_THREADS : 1;
    return (tile + twiddle_room(numbers, kind, r, squads)) * (kind == ROW_PASS ? pass.width : 1);
}

uint32_t column_table_room(const arithmetic *numbers, pass_shape columns) {
    const radices r = columns.stages;
    const uint32_t weights = r.first + inner_blocks(r) * r.last + 2 * columns.width;
    return weights + twiddle_room(numbers, COLUMN_PASS, r, 0);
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
    return LARGER(columns, LARGER(middle, rows));
}

bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits) {
    const uint32_t size = (room + 1) * sizeof(part_pair); /* one more for a few counters */
    const uint32_t driver_reserve = limits->ptx_generation ? 1024 + 128 : 0;
    return size <= limits->local_memory &&
           (size + driver_reserve) * groups_per_unit <= limits->unit_local_memory;
}

bool plan_fits(const device_plan *plan, const plan_limits *limits) {
    return plan->threads <= limits->max_threads &&
           room_fits(plan_room(plan), plan->groups_per_unit, limits);
}
