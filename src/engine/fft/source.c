#include "engine/fft/source.h"

#include "base/memory.h"
#include "fft/butterflies.h"
#include "opencl/embedded.h"

/* Each is some tenths of a second: a try takes far longer on a GPU than on a CPU. */
enum { GPU_WAIT_TRIES = 1 << 20, CPU_WAIT_TRIES = 1 << 28 };

/* Data that stays in the second-level cache gains nothing from being fetched early. */
enum { PREFETCH_FROM_WORDS = 2 << 20 };

static void define(FILE *out, const char *name, uint32_t value) {
    fprintf(out, "#define %s %u\n", name, value);
}

/* Returns the set of the pass's radices. */
static uint32_t define_pass(FILE *out, const char *name, radices r, uint32_t pitch) {
    define(out, label_of("%s_FIRST", name).text, r.first);
    define(out, label_of("%s_SECOND", name).text, r.second);
    define(out, label_of("%s_LAST", name).text, r.last);
    define(out, label_of("%s_PITCH", name).text, pitch);
    return 1u << r.first | 1u << r.second | 1u << r.last;
}

static uint32_t define_banded_pass(FILE *out, const char *name, pass_shape pass) {
    define(out, label_of("%s_LANES", name).text, pass.width);
    return define_pass(out, name, pass.stages, tile_pitch(pass.stages, pass.width, pass.width));
}

static uint32_t define_constants(FILE *out, const fft_plan *plan, const plan_limits *limits) {
    const uint32_t groups = plan_concurrent_groups(plan, limits);
    uint32_t radix_set = define_banded_pass(out, "COLUMN", plan->columns);
    if (plan_has_middle(plan)) radix_set |= define_banded_pass(out, "MIDDLE", plan->middle);
    radix_set |= define_pass(out, "ROW", plan->rows.stages, tile_pitch(plan->rows.stages, 2, 1));

    define(out, "WORDS", plan_length(plan));
    define(out, "MAX_RADIX", 31 - (uint32_t)__builtin_clz(radix_set));
    define(out, "THREADS", plan->threads);
    define(out, "TEAMS", plan->rows.width);
    define(out, "TEAM_ROOM", team_room(plan->rows.stages));
    define(out, "CARRY_PITCH", carry_pitch(plan->columns));
    define(out, "LOCAL_ROOM", plan_room(plan));
    define(out, "CONCURRENT_GROUPS", groups);
    define(out, "RESIDENT_GROUPS", plan->form == PLAN_RESIDENT ? groups : 0);
    define(out, "MAX_WAIT_TRIES", limits->is_gpu ? GPU_WAIT_TRIES : CPU_WAIT_TRIES);
    define(out, "USE_PTX", limits->use_ptx);
    define(out, "GROUPS_START_IN_ORDER", limits->use_ptx);
    define(out, "PREFETCH", limits->use_ptx && plan_length(plan) >= PREFETCH_FROM_WORDS);
    return radix_set;
}

static void include(FILE *out, const char *name) {
    fprintf(out, "#line 1 \"%s\"\n%s", name, embedded_kernel(name));
}

char *source_of_plan(const fft_plan *plan, const plan_limits *limits) {
    static const char *const COMMON[] = {"status.h",   "vendor.cl", "axis.cl",      "carry.cl",
                                         "columns.cl", "rows.cl",   "registers.cl", "checksum.cl"};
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
    if (!limits->unit_registers) return label_of("-cl-std=CL1.2 -w");
    /* Registers are dealt out in eights, to warps that each live in one quarter of a unit. */
    const uint32_t warps = DIVIDE_UP(DIVIDE_UP(plan->threads, 32) * plan->groups_per_unit, 4) * 4;
    const uint32_t registers = limits->unit_registers / (32 * warps) / 8 * 8;
    return label_of("-cl-std=CL1.2 -w -cl-nv-maxrregcount=%u", SMALLER(registers, 255));
}
