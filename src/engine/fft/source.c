#include "engine/fft/source.h"

#include "base/memory.h"
#include "fft/butterflies.h"
#include "opencl/embedded.h"

/* Each is some tenths of a second: a try takes far longer on a GPU than on a CPU. */
enum { GPU_WAIT_TRIES = 1 << 20, CPU_WAIT_TRIES = 1 << 28 };

static void define(FILE *out, const char *name, uint32_t value) {
    fprintf(out, "#define %s %u\n", name, value);
}

/* Returns the set of the pass's radices. */
static uint32_t define_pass(FILE *out, pass_kind kind, pass_shape pass, uint32_t threads) {
    const char *name = (const char *[]){"COLUMN", "MIDDLE", "ROW"}[kind];
    const radices r = pass.stages;
    const struct {
        const char *name;
        uint32_t value;
    } constants[] = {{"FIRST", r.first},
                     {"SECOND", r.second},
                     {"LAST", r.last},
                     {"WIDTH", pass.width},
                     {"PREFETCH", pass.prefetch},
                     {"STAGGER", 1000 * pass.stagger},
                     {"PITCH", pass_pitch(kind, pass)},
                     {"ROOM", pass_room(kind, pass, threads)},
                     {"SQUAD", pass.by_warps ? WARP_THREADS : pass_threads(kind, pass, threads)}};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        define(out, label_of("%s_%s", name, constants[i].name).text, constants[i].value);
    return 1u << r.first | 1u << r.second | 1u << r.last;
}

static uint32_t define_constants(FILE *out, const fft_plan *plan, const plan_limits *limits) {
    const uint32_t groups = plan_concurrent_groups(plan, limits);
    uint32_t radix_set = define_pass(out, COLUMN_PASS, plan->columns, plan->threads) |
                         define_pass(out, ROW_PASS, plan->rows, plan->threads);
    if (plan_has_middle(plan))
        radix_set |= define_pass(out, MIDDLE_PASS, plan->middle, plan->threads);

    define(out, "WORDS", plan_length(plan));
    define(out, "MAX_RADIX", 31 - (uint32_t)__builtin_clz(radix_set));
    define(out, "THREADS", plan->threads);
    define(out, "COLUMN_TABLE_ROOM", column_table_room(plan->columns));
    define(out, "CONCURRENT_GROUPS", groups);
    define(out, "RESIDENT_GROUPS", plan->form == PLAN_RESIDENT ? groups : 0);
    define(out, "MAX_WAIT_TRIES", limits->is_gpu ? GPU_WAIT_TRIES : CPU_WAIT_TRIES);
    define(out, "PTX_GENERATION", limits->ptx_generation);
    define(out, "STREAMING", plan_is_streaming(plan_length(plan), limits));
    return radix_set;
}

static void include(FILE *out, const char *name) {
    fprintf(out, "#line 1 \"%s\"\n%s", name, embedded_kernel(name));
}

char *source_of_plan(const fft_plan *plan, const plan_limits *limits) {
    static const char *const COMMON[] = {"status.h", "vendor.cl",    "spectrum.cl",
                                         "axis.cl",  "carry.cl",     "columns.cl",
                                         "rows.cl",  "registers.cl", "checksum.cl"};
    text_builder source;
    text_begin(&source);
    FILE *out = source.stream;
    const uint32_t radix_set = define_constants(out, plan, limits);
    include(out, "prelude.cl");
    include(out, "complex.cl");
    butterflies_write(out, radix_set);
    for (size_t i = 0; i < COUNT_OF(COMMON); i++) include(out, COMMON[i]);
    if (plan_has_middle(plan)) include(out, "middle.cl");
    if (plan->form != PLAN_PORTABLE) include(out, "handoff.cl");
    if (plan->form == PLAN_FUSED) include(out, "fused.cl");
    if (plan->form == PLAN_RESIDENT) include(out, "resident.cl");
    return text_end(&source);
}

label source_options(const fft_plan *plan, const plan_limits *limits) {
    if (!limits->ptx_generation) return label_of("-cl-std=CL1.2 -w");
    return label_of("-cl-std=CL1.2 -w -cl-nv-maxrregcount=%u",
                    thread_registers(plan->threads, plan->groups_per_unit));
}
