#include "engine/device/transform.h"

#include "engine/batch.h"
#include "engine/device/weights.h"
#include "kernels/status.h"

/* A record for each of the first `records` frequencies of the axes before this pass. */
static cl_mem upload_twiddles(transform *t, pass_kind kind, pass_shape pass, uint32_t rows_before,
                              uint32_t records) {
    const arithmetic *numbers = t->plan.numbers;
    record_layout layout = pass_record(numbers, kind, pass.stages, rows_before);
    layout.is_twisted = t->plan.is_negacyclic;
    const size_t length = record_length(layout), size = length * numbers->twiddle_bytes;
    auto_free root_index *roots = allocate(length, sizeof *roots);
    auto_free char *table = allocate(records, size);
    for (uint32_t outer = 0; outer < records; outer++) {
        record_fill(layout, outer, roots);
        numbers->fill_twiddles(numbers, table + outer * size, roots, length);
    }
    return session_buffer(t->session, records * size, table);
}

/* The tables that this leaves out are small beside what it counts. */
uint64_t transform_bytes(const device_plan *plan, uint32_t registers) {
    const word_layout layout = layout_of(plan, 0);
    return 2 * plan_spectrum_bytes(plan) + LARGER(registers, 2) * layout_register_bytes(layout) +
           layout_carry_bytes(layout) + plan_row_twiddle_bytes(plan);
}

static cl_mem upload_weights(transform *t) {
    session *s = t->session;
    const word_layout layout = t->layout;
    const uint32_t first_radix = t->plan.columns.stages.first;
    auto_free part_pair *table = allocate(weight_table_count(layout, first_radix), sizeof *table);
    weight_table_fill(layout, first_radix, table);
    return session_buffer(s, weight_table_count(layout, first_radix) * sizeof *table, table);
}

static cl_mem upload_factors(transform *t) {
    const size_t count = factor_table_count(t->layout);
    auto_free int32_t *table = allocate(count, sizeof *table);
    factor_table_fill(t->layout, table);
    step_factors_fill(t->layout, t->plan.columns.stages.first, t->step_factors);
    return session_buffer(t->session, count * sizeof *table, table);
}

static cl_kernel kernel(transform *t, const char *name) {
    return program_kernel(&t->program, t->session, name);
}

void transform_open(transform *t, session *s, const device_plan *plan, const plan_limits *limits,
                    const engine_problem *problem, program built, kernel_set kernels,
                    sum_reader reader) {
    const uint32_t exponent = problem->modulus.exponent;
    const size_t matrices = problem->members ? (size_t)problem->members * MOST_FORMULAS : 1;
    const word_layout layout = layout_of(plan, exponent);
    *t = (transform){.session = s,
                     .plan = *plan,
                     .program = built,
                     .layout = layout,
                     .sizes = plan->numbers->word_sizes(exponent, layout.words),
                     .concurrent_groups = plan_concurrent_groups(plan, limits),
                     .column_tasks = layout.bands + !plan_runs_all_bands_at_once(plan, limits),
                     .members = LARGER(problem->members, 1),
                     .values = 1};

    const uint32_t rows = plan_row_count(plan), layers = layers_of(plan->numbers, rows);
    if (kernels >= SQUARING_KERNELS || plan->form == PLAN_PORTABLE) {
        t->kernels.to_columns = kernel(t, "register_to_columns");
        t->kernels.to_register = kernel(t, "columns_to_register");
    }
    if (kernels >= TESTING_KERNELS) t->kernels.multiply_rows = kernel(t, "multiply_rows");
    t->kernels.checksum = kernel(t, "checksum");
    t->column_twiddles = upload_twiddles(t, COLUMN_PASS, plan->columns, 1, 1);
    t->row_twiddles = upload_twiddles(t, ROW_PASS, plan->rows, rows, plan_row_records(plan));
    t->weights = upload_weights(t);
    t->factors = upload_factors(t);
    sum_log_open(&t->sums, s, problem->members ? BATCH_SUM_LOG_SIZE : SUM_LOG_SIZE, layout, reader);
    t->data = session_buffer(s, matrices * plan_spectrum_bytes(&t->plan), NULL);
    t->status = session_buffer(s, sizeof(device_status), NULL);

    if (plan_has_middle(plan)) {
        t->kernels.middle_forward = kernel(t, "middle_forward");
        t->kernels.middle_inverse = kernel(t, "middle_inverse");
        t->middle_twiddles =
            upload_twiddles(t, MIDDLE_PASS, plan->middle, layout.height, layout.height / layers);
    }
    if (plan->form != PLAN_PORTABLE)
        t->mailbox = session_buffer(s, matrices * layout_carry_bytes(layout), NULL);
    if (plan->form == PLAN_FUSED || plan->form == PLAN_PIPELINED)
        t->kernels.fused = kernel(t, "fused_columns");
    if (plan->form == PLAN_PIPELINED) {
        t->kernels.pipeline = kernel(t, "pipelined_rows");
        t->pipeline_tasks = plan_pipeline_tasks(plan, limits);
        t->slab_counts = session_buffer(s, plan_slabs(plan) * sizeof(cl_uint), NULL);
    } else if (plan->form == PLAN_RESIDENT) {
        t->kernels.resident = kernel(t, "resident_iterations");
    } else if (!problem->members) {
        t->kernels.square_rows = kernel(t, "square_rows");
    }
}

void transform_close(transform *t) {
    sum_log_close(&t->sums);
    program_close(&t->program);
}

#define RUN_KERNEL(t, kernel, groups, ...)                                                         \
    LAUNCH_GRID((t)->session, kernel, ((group_counts){groups, (t)->members, (t)->values}),         \
                (t)->plan.threads, __VA_ARGS__)
#define RUN(t, name, groups, ...) RUN_KERNEL(t, (t)->kernels.name, groups, __VA_ARGS__)

static bytes_view step_factors_of(const transform *t) {
    return (bytes_view){t->step_factors, t->plan.columns.stages.first * sizeof *t->step_factors};
}

/* What every column pass takes. `entry` is in the log of sums. */
#define COLUMN_ARGUMENTS(t, entry)                                                                 \
    ARGUMENT((t)->column_twiddles), ARGUMENT((t)->weights), ARGUMENT((t)->sizes),                  \
        step_factors_of(t), ARGUMENT((t)->factors), ARGUMENT((t)->sums.buffer), ARGUMENT(entry)

static uint32_t next_entry(transform *t) {
    return sum_log_reserve(&t->sums, t->members * t->values);
}

static void register_to_columns(transform *t, cl_mem reg, cl_mem spectrum, uint32_t entry) {
    RUN(t, to_columns, t->layout.bands, ARGUMENT(reg), ARGUMENT(spectrum),
        COLUMN_ARGUMENTS(t, entry));
}

static void columns_to_register(transform *t, cl_mem reg, adjustment adjust, uint32_t entry) {
    RUN(t, to_register, t->layout.bands, ARGUMENT(reg), ARGUMENT(t->data),
        COLUMN_ARGUMENTS(t, entry), ARGUMENT(adjust), ARGUMENT(t->status));
}

static void middle_pass(transform *t, cl_kernel direction, cl_mem spectrum) {
    if (!plan_has_middle(&t->plan)) return;
    RUN_KERNEL(t, direction, (size_t)t->layout.height * plan_middle_bands(&t->plan),
               ARGUMENT(spectrum), ARGUMENT(t->middle_twiddles));
}

static void resident_passes(transform *t, uint32_t passes, adjustment adjust, uint32_t tag) {
    const uint32_t entry = sum_log_reserve(&t->sums, passes / 2);
    RUN(t, resident, t->concurrent_groups, ARGUMENT(t->data), COLUMN_ARGUMENTS(t, entry),
        ARGUMENT(t->mailbox), ARGUMENT(t->status), ARGUMENT(adjust), ARGUMENT(tag),
        ARGUMENT(t->row_twiddles), ARGUMENT(passes));
}

static void square_spectrum(transform *t) {
    if (t->plan.form == PLAN_RESIDENT) {
        resident_passes(t, 1, (adjustment){0}, 0);
        return;
    }
    if (t->plan.form == PLAN_PIPELINED) {
        RUN(t, pipeline, t->pipeline_tasks, ARGUMENT(t->data), ARGUMENT(t->row_twiddles),
            ARGUMENT(t->middle_twiddles), ARGUMENT(t->slab_counts), ARGUMENT(t->status));
        return;
    }
    middle_pass(t, t->kernels.middle_forward, t->data);
    RUN(t, square_rows, plan_row_tasks(&t->plan), ARGUMENT(t->data), ARGUMENT(t->row_twiddles));
    middle_pass(t, t->kernels.middle_inverse, t->data);
}

/* Moves a run on by `times` squarings, and returns the adjustment for a launch of them. */
static adjustment advance(const transform *t, squaring_run *run, uint32_t times) {
    const modulus m = {t->layout.exponent, t->layout.is_negacyclic};
    const uint32_t first_shift = shift_after_squarings(run->shift, 1, m);
    adjustment adjust = run->minus_two ? minus_two_at(t->layout, first_shift) : (adjustment){0};
    for (uint32_t i = 0; run->triplings && i < times; i++)
        adjust.triplings |= (uint32_t)mpz_tstbit(run->triplings, --run->bits_left) << i;
    run->shift = shift_after_squarings(run->shift, times, m);
    run->tag = (run->tag + times) % 2;
    return adjust;
}

void transform_begin(transform *t, squaring_run *run) {
    if (t->mailbox) session_clear(t->session, t->mailbox, layout_carry_bytes(t->layout));
    if (t->slab_counts)
        session_clear(t->session, t->slab_counts, plan_slabs(&t->plan) * sizeof(cl_uint));
    run->tag = 0;
    register_to_columns(t, run->reg, t->data, next_entry(t));
}

static void square_resident(transform *t, squaring_run *run, uint32_t times) {
    const uint32_t tag = run->tag ^ 1;
    resident_passes(t, 2 * times, advance(t, run, times), tag);
}

static void column_pass(transform *t, cl_mem reg, adjustment adjust, uint32_t tag) {
    const uint32_t entry = next_entry(t);
    if (t->plan.form == PLAN_PORTABLE) {
        columns_to_register(t, reg, adjust, entry);
        register_to_columns(t, reg, t->data, entry);
        return;
    }
    const uint32_t groups = t->plan.columns.is_persistent
                                ? SMALLER(t->concurrent_groups, t->column_tasks)
                                : t->column_tasks;
    RUN(t, fused, groups, ARGUMENT(t->data), COLUMN_ARGUMENTS(t, entry), ARGUMENT(t->mailbox),
        ARGUMENT(t->status), ARGUMENT(adjust), ARGUMENT(tag));
}

void transform_square(transform *t, squaring_run *run, uint32_t times) {
    if (t->plan.form == PLAN_RESIDENT) {
        const uint32_t most =
            SMALLER(run->triplings ? MOST_TRIPLINGS : times, sum_log_most_entries(&t->sums));
        for (uint32_t done = 0; done < times; done += most)
            square_resident(t, run, SMALLER(most, times - done));
        return;
    }
    for (uint32_t i = 0; i < times; i++) {
        const adjustment adjust = advance(t, run, 1);
        square_spectrum(t);
        column_pass(t, run->reg, adjust, run->tag);
    }
}

void transform_square_and_end(transform *t, squaring_run *run) {
    square_spectrum(t);
    columns_to_register(t, run->reg, advance(t, run, 1), next_entry(t));
}

void transform_to_rows(transform *t, cl_mem reg, cl_mem spectrum) {
    register_to_columns(t, reg, spectrum, next_entry(t));
    middle_pass(t, t->kernels.middle_forward, spectrum);
}

void transform_from_rows(transform *t, cl_mem reg) {
    middle_pass(t, t->kernels.middle_inverse, t->data);
    columns_to_register(t, reg, (adjustment){0}, next_entry(t));
}

void transform_between_rows(transform *t, cl_mem reg, uint32_t tags) {
    middle_pass(t, t->kernels.middle_inverse, t->data);
    column_pass(t, reg, (adjustment){0}, tags);
    middle_pass(t, t->kernels.middle_forward, t->data);
}

void transform_multiply(transform *t, cl_mem reg, cl_mem factor) {
    if (!t->factor) t->factor = session_buffer(t->session, plan_spectrum_bytes(&t->plan), NULL);
    transform_to_rows(t, factor, t->factor);
    transform_to_rows(t, reg, t->data);
    RUN(t, multiply_rows, plan_row_tasks(&t->plan), ARGUMENT(t->data), ARGUMENT(t->factor),
        ARGUMENT(t->row_twiddles));
    transform_from_rows(t, reg);
}
