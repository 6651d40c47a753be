#include "fft/library/generate.h"

#include "fft/butterflies.h"
#include "opencl/build.h"

static void write_view(text_builder *out, const char *name, view v) {
    text_add(
        out,
        "        .%s = {.format = %d, .start = %d, .pitch = %d, .siblings = %d, .period = %d,\n"
        "            .count = %d, .extension = %d, .filter = %d, .factors = %d, .conjugated = %d,\n"
        "            .reversed = %d, .shift = %d, .divisor = %d},\n",
        name, v.format, v.start, v.pitch, v.siblings, v.period, v.count, v.extension, v.filter,
        v.factors, v.conjugated, v.reversed, v.shift, v.divisor);
}

static void write_list(text_builder *out, const char *name, const int values[MAX_STAGES]) {
    text_add(out, "        .%s = {", name);
    for (int s = 0; s < MAX_STAGES; s++) text_add(out, "%s%d", s ? ", " : "", values[s]);
    text_add(out, "},\n");
}

static void write_kernel(text_builder *out, int number, const pass *p) {
    text_add(
        out,
        "\nkernel __attribute__((reqd_work_group_size(%d, 1, 1)))\n"
        "void step%d(global part *from, global part *from_imaginary, global part *to,\n"
        "    global part *to_imaginary, global const number *restrict tables) {\n"
        "    local number tile[%d];\n"
        "    const workplace w = {{from, from_imaginary}, {to, to_imaginary}, tables, tile};\n"
        "    const pass p = {\n"
        "        .before = %d, .length = %d, .after = %d, .outer_count = %d, .inner_count = %d,\n",
        p->threads, number, pass_tile_size(p), p->before, p->length, p->after, p->outer_count,
        p->inner_count);
    write_view(out, "from", p->from);
    write_view(out, "to", p->to);
    write_list(out, "radices", p->radices);
    write_list(out, "pitches", p->pitches);
    text_add(out, "        .sums = %d, .lanes_each = %d,\n", p->sums, p->lanes_each);
    text_add(
        out,
        "        .stages = %d, .twiddles = %d, .threads = %d, .lanes = %d, .lane_pitch = %d};\n",
        p->stages, p->twiddles, p->threads, p->lanes, p->lane_pitch);
    for (int s = 0; s < p->stages; s++)
        text_add(out, "    run_%sstage(p, %d, w);\n", is_summed(p, s) ? "summed_" : "", s);
    text_add(out, "}\n");
}

char *generate_source(const schedule *s) {
    text_builder *out = &(text_builder){0};
    uint32_t radix_set = 1 << MAX_STAGES; /* so that the kernels' loops can count the stages too */
    for (const step *each = s->steps; each < s->steps + s->step_count; each++) {
        for (int stage = 0; stage < each->pass.stages; stage++) {
            if (!is_summed(&each->pass, stage)) radix_set |= 1u << each->pass.radices[stage];
        }
    }
    const bool is_single = s->limits.number_bytes == sizeof(cl_float2);
    source_define(out, "SINGLE_PRECISION", is_single);
    source_define(out, "MAX_RADIX", largest_radix(radix_set));
    source_include(out, "prelude.cl fft/complex.cl");
    butterflies_write(out, radix_set, is_single ? SINGLE_PRECISION : DOUBLE_PRECISION);
    source_include(out, "library/pass.h library/views.cl library/stages.cl library/sums.cl");
    for (int i = 0; i < s->step_count; i++) write_kernel(out, i, &s->steps[i].pass);
    return text_end_or_null(out);
}
