#include "engine/device/source.h"

#include "engine/plan/store_shape.h"
#include "fft/butterflies.h"
#include "opencl/build.h"

/* Either limit makes a wait of some tenths of a second: a try takes far longer on a GPU than on a
 * CPU. */
enum { GPU_WAIT_TRIES = 1 << 20, CPU_WAIT_TRIES = 1 << 28 };

/* Calling the long functions, and not inlining them, halves the time of a CPU's build, but adds
 * half to that of a test. The two break even at about this length. */
enum { LONGEST_WITH_CALLS = 2 << 10 };

typedef struct {
    const char *name;
    uint32_t value;
} constant;

static void define_all(text_builder *out, const char *prefix, const constant *constants,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        source_define(out, label_of("%s%s", prefix, constants[i].name).text, constants[i].value);
}

/* The constants whose names begin with the pass's. Returns the set of its radices. */
static uint32_t define_pass(text_builder *out, const device_plan *plan, pass_kind kind,
                            pass_shape pass) {
    const radices r = pass.stages;
    const record_parts twiddles = record_parts_of(pass_record(plan->numbers, kind, r, 1));
    const constant constants[] = {
        /* The radices of its stages; the inner two may be 1. */
        {"FIRST", r.first},
        {"SECOND", r.second},
        {"THIRD", r.third},
        {"LAST", r.last},
        {"WIDTH", pass.width}, /* the columns, or pairs of rows, that a group takes at once */
        {"PARTS", pass.parts}, /* in which a number goes through the tile */
        {"THREADS", pass_threads(kind, pass, plan->threads)}, /* that share a tile */
        {"SQUAD", pass_squad(kind, pass, plan->threads)},     /* threads in one */
        {"PITCH", pass_pitch(plan->numbers, kind, pass,
                             plan->threads)}, /* sites from one line to the next */
        {"ROOM", pass_room(plan->numbers, kind, pass, plan->threads)}, /* local memory, in part2 */
        {"PREFETCH", pass.prefetch},      /* whether it fetches the next task into the cache */
        {"STAGGER", 1000 * pass.stagger}, /* the cycles over which the groups start */
        {"STAGGERS_WARPS", pass.staggers_warps}, /* whether they leave barriers in turn */
        /* Where each stage's twiddles begin in a record. */
        {"THIRD_TWIDDLES", twiddles.third},
        {"LAST_TWIDDLES", twiddles.last},
        {"FIRST_TWIDDLES", twiddles.first}};
    define_all(out, (const char *[]){"COLUMN_", "MIDDLE_", "ROW_"}[kind], constants,
               COUNT_OF(constants));
    return 1u << r.first | 1u << r.second | 1u << r.third | 1u << r.last;
}

static uint32_t twist_depth(const device_plan *plan) {
    return 1u << __builtin_ctz(plan->columns.stages.first);
}

static void define_geometry(text_builder *out, const device_plan *plan, const plan_limits *limits) {
    const constant matrix[] = {
        {"WORDS", plan_length(plan)},
        {"FIRST_WORD", plan_first_word(plan)}, /* where in the matrix word 0 lies */
        {"LAYERS", layers_of(plan->numbers, plan_length(plan))}, /* 1 in the FFT engine */
        {"NEGACYCLIC", plan->is_negacyclic},                     /* the modulus is 2^p + 1 */
        {"TWIST_DEPTH", twist_depth(plan)},
        /* The column pass sees HEIGHT rows of SPAN elements, cut into BANDS. */
        {"HEIGHT", radices_length(plan->columns.stages)},
        {"SPAN", plan_span(plan)},
        {"BANDS", plan_bands(plan)},
        /* The row pass sees ROWS of ROW_LENGTH, in PAIRS. With two axes these are the same rows. */
        {"ROWS", plan_row_count(plan)},
        {"ROW_LENGTH", radices_length(plan->rows.stages)},
        {"PAIRS", plan_row_pairs(plan)},
        /* With three they fall into SLABS, for each of which it has so many tasks. */
        {"SLABS", plan_slabs(plan)},
        {"SLAB_ROW_TASKS", plan_slab_row_tasks(plan)}};
    define_all(out, "", matrix, COUNT_OF(matrix));
    if (!plan_has_middle(plan)) return;
    const constant third_axis[] = {
        {"MIDDLE_BANDS", plan_middle_bands(plan)}, /* in each of the column pass's rows */
        /* The tasks in a pipeline's step, and the steps from one pass of a slab to the next. */
        {"STEP_TASKS", plan_step_tasks(plan)},
        {"LAG", plan->form == PLAN_PIPELINED ? plan_lag(plan, limits) : 0}};
    define_all(out, "", third_axis, COUNT_OF(third_axis));
}

static void define_device(text_builder *out, const device_plan *plan, const plan_limits *limits) {
    const constant constants[] = {
        {"PTX_GENERATION", limits->ptx_generation}, /* as 90 for sm_90; 0 for plain OpenCL C */
        {"AMD_ASSEMBLY", limits->amd_assembly},     /* whether the kernels may use it */
        {"INTEL_FENCES", limits->intel_fences},     /* likewise */
        {"CAPS_REGISTERS", limits->caps_registers}, /* the compiler takes a limit on them */
        {"MAX_WAIT_TRIES", limits->is_gpu ? GPU_WAIT_TRIES : CPU_WAIT_TRIES},
        {"SAVES_BUILD_TIME", !limits->is_gpu && plan_length(plan) <= LONGEST_WITH_CALLS},
        {"CHECKS_SUMS", limits->checks_sums}, /* whether the exact check is built in */
        {"CHECKS_RANGES", limits->checks_ranges}};
    define_all(out, "", constants, COUNT_OF(constants));
}

static thread_load held_load(const device_plan *plan, pass_kind kind, pass_shape pass) {
    return pass_is_cut(plan->numbers, pass) ? pass_load(kind, pass, plan->threads)
                                            : (thread_load){1, 1};
}

/* Returns the set of all the passes' radices. */
static uint32_t define_constants(text_builder *out, const device_plan *plan,
                                 const plan_limits *limits) {
    const uint32_t groups = plan_concurrent_groups(plan, limits);
    uint32_t radix_set = define_pass(out, plan, COLUMN_PASS, plan->columns) |
                         define_pass(out, plan, ROW_PASS, plan->rows);
    if (plan_has_middle(plan)) radix_set |= define_pass(out, plan, MIDDLE_PASS, plan->middle);
    define_geometry(out, plan, limits);
    define_device(out, plan, limits);

    const thread_load columns = held_load(plan, COLUMN_PASS, plan->columns),
                      rows = held_load(plan, ROW_PASS, plan->rows);
    const uint32_t middle_third = plan_has_middle(plan) ? plan->middle.stages.third : 1;
    const constant constants[] = {
        /* Whether any pass has these. A compiler works on the code for them in every pass before it
         * finds that the pass's shape rules it out, and a short test waits while it does. */
        {"HAS_THIRD_STAGE",
         plan->columns.stages.third * middle_third * plan->rows.stages.third > 1},
        {"HAS_CUT_TILE",
         pass_is_cut(plan->numbers, plan->columns) || pass_is_cut(plan->numbers, plan->rows)},
        /* The most numbers that a thread holds for a cut tile, and the items that they make. */
        {"MOST_HELD", LARGER(columns.numbers, rows.numbers)},
        {"MOST_TURNS", LARGER(columns.turns, rows.turns)},
        {"MOST_UNROLLED", plan->numbers->most_unrolled}, /* numbers, for the turns to be unrolled */
        {"STORE_PAUSE", plan->numbers->store_pause}, /* cycles, where the columns stagger warps */
        {"THREADS", plan->threads},                  /* in a group */
        {"GROUPS_PER_UNIT", plan->groups_per_unit},
        {"CONCURRENT_GROUPS", groups}, /* on the chip at once; their tasks make a wave */
        {"RESIDENT_GROUPS", plan->form == PLAN_RESIDENT ? groups : 0},
        {"SINGLE_WAVE", plan_is_single_wave(plan, limits)}, /* resident, one task to a unit */
        {"KEEPS_INVARIANTS", plan_keeps_invariants(plan, limits)}, /* of the resident loop */
        {"BATCHED", limits->is_batched},                           /* a launch takes many values */
        {"NUMBER_BYTES", plan->numbers->number_bytes},             /* in a matrix */
        {"ALL_BANDS_AT_ONCE", plan_runs_all_bands_at_once(plan, limits)}, /* of one matrix */
        {"PORTABLE", plan->form == PLAN_PORTABLE},
        {"PIPELINED", plan->form == PLAN_PIPELINED},
        {"STREAMING", plan_is_streaming(plan, limits)}, /* the data is too large for the cache */
        {"MAX_RADIX", largest_radix(radix_set)},        /* the size of a butterfly's arrays */
        /* Whether the rows take a number's large part and the rest in a sweep each. */
        {"ROW_APART", pass_goes_apart(plan->numbers, ROW_PASS, plan->rows, plan->threads)},
        /* The bits of a site's number that are then swizzled. */
        {"ROW_SWIZZLE", pass_swizzle(plan->numbers, ROW_PASS, plan->rows, plan->threads)},
        {"COLUMN_PERSISTENT", plan->columns.is_persistent}, /* a group takes band after band */
        /* Whether mirrored rows share their lines, and the sites that then part two branches. */
        {"INTERLEAVED", plan->columns.interleaves},
        {"BRANCH_PADDING",
         pass_branch_padding(plan->numbers, COLUMN_PASS, plan->columns, plan->threads)},
        {"COLUMN_TABLE_ROOM", column_table_room(plan->numbers, plan->columns)},
        /* Whether groups copy the twiddles to local memory, and whether the columns' are all in
         * the table, with none left to multiply out. */
        {"LOCAL_TWIDDLES", plan->numbers->has_local_twiddles},
        {"LISTS_COLUMN_TWIDDLES", plan->numbers->lists_column_twiddles}};
    define_all(out, "", constants, COUNT_OF(constants));
    return radix_set;
}

static void include_arithmetic(text_builder *out, const device_plan *plan, uint32_t radix_set) {
    const arithmetic *numbers = plan->numbers;
    const uint32_t prime = plan->wide_prime ? plan->wide_prime : CHECK_PRIME;
    uint32_t inverse = prime; /* modulo 2^32, by Newton's method */
    while (inverse * prime != 1) inverse *= 2 - inverse * prime;
    source_define(out, "SUM_PRIME", prime);
    source_define(out, "SUM_PRIME_INVERSE", inverse);
    source_include(out, "prelude.cl status.h sums.h reduction.cl");
    numbers->write_source(numbers, out,
                          (source_shape){plan_length(plan), plan->columns.stages.first, radix_set,
                                         plan->is_negacyclic ? twist_depth(plan) : 0});
    source_include(out, plan->wide_prime
                            ? "wide_sums.cl"
                            : label_of("%s/sums.cl", engine_kind_name(numbers->kind)).text);
}

static void include_passes(text_builder *out, const device_plan *plan, kernel_set kernels) {
    source_include(out, "vendor/barriers.cl vendor/stagger.cl");
    source_include(
        out, "transform/spectrum.cl transform/axis.cl transform/interleave.cl "
             "transform/squads.cl transform/tile.cl transform/twiddles.cl transform/stages.cl");
    source_include(out, "passes/batch.cl passes/pairs.cl passes/prefetch.cl passes/adjustment.cl "
                        "passes/band.cl passes/cells.cl passes/sums.cl passes/columns.cl");
    source_include(out, "passes/row_stages.cl passes/rows.cl");
    if (kernels >= TESTING_KERNELS) source_include(out, "passes/multiply.cl");
    source_include(out, "device/checksum.cl");
    if (kernels >= SQUARING_KERNELS || plan->form == PLAN_PORTABLE)
        source_include(out, "passes/registers.cl");
    if (plan_has_middle(plan)) source_include(out, "passes/middle.cl");
}

static void include_form(text_builder *out, plan_form form) {
    if (form != PLAN_PORTABLE) source_include(out, "forms/handoff.cl");
    if (form == PLAN_FUSED) source_include(out, "forms/fused.cl");
    if (form == PLAN_PIPELINED) source_include(out, "forms/fused.cl forms/pipeline.cl");
    if (form == PLAN_RESIDENT) source_include(out, "forms/resident.cl");
}

static void include_factoring(text_builder *out, const device_plan *plan,
                              const plan_limits *limits) {
    source_define(out, "PIECE_PAIRS", store_piece_pairs(plan));
    source_define(out, "CONVOLUTION_RUN", convolution_run(plan, limits));
    source_include(out, label_of("%s/bins.cl", engine_kind_name(plan->numbers->kind)).text);
    source_include(out, "factoring/slots.cl");
    source_include(out, limits->is_batched ? "factoring/combine.cl"
                                           : "factoring/stored.cl factoring/convolve.cl");
}

char *source_of_plan(const device_plan *plan, const plan_limits *limits, kernel_set kernels) {
    text_builder *out = &(text_builder){0};
    const uint32_t radix_set = define_constants(out, plan, limits);
    const bool factors = kernels == FACTORING_KERNELS || limits->is_batched;
    source_define(out, "FACTORS", factors);
    source_define(out, "TRIPLES", kernels == FACTORING_KERNELS);
    include_arithmetic(out, plan, radix_set);
    include_passes(out, plan, kernels);
    include_form(out, plan->form);
    if (factors) include_factoring(out, plan, limits);
    return text_end(out);
}

label source_options(const device_plan *plan, const plan_limits *limits) {
    if (limits->doubles_registers) return label_of("-cl-std=CL1.2 -w -cl-intel-256-GRF-per-thread");
    if (!limits->caps_registers) return label_of("-cl-std=CL1.2 -w");
    return label_of("-cl-std=CL1.2 -w -cl-nv-maxrregcount=%u",
                    thread_registers(limits, plan->threads, plan->groups_per_unit));
}
