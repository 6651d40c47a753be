#include "engine/arithmetic/roots.h"

record_parts record_parts_of(record_layout layout) {
    const radices r = layout.stages;
    const uint32_t blocks = r.first * inner_blocks(r), third = r.first * twiddle_count(r.second);
    const uint32_t last = third + (r.third > 1 ? r.first * r.second * twiddle_count(r.third) : 0);
    uint32_t first = last + (layout.lists_last ? (twiddle_count(r.last) - 1) * blocks : 0);
    for (uint32_t i = 1; !layout.lists_last && i < twiddle_count(r.last); i *= 2)
        first += r.first + inner_blocks(r);
    return (record_parts){third, last, first};
}

uint32_t record_length(record_layout layout) {
    return record_parts_of(layout).first + twiddle_count(layout.stages.first);
}

/* A frequency k modulo n, as the stages so far have found it. */
static root_index after_stage(root_index so_far, uint32_t radix, uint32_t output) {
    return (root_index){so_far.k + so_far.n * output, so_far.n * radix};
}

static root_index before_first_stage(record_layout layout, uint32_t outer) {
    return layout.is_twisted ? (root_index){2 * outer + 1, 2 * layout.outer_length}
                             : (root_index){outer, layout.outer_length};
}

static root_index after_first_stage(record_layout layout, uint32_t outer, uint32_t output) {
    return after_stage(before_first_stage(layout, outer), layout.stages.first / layout.layers,
                       output / layout.layers);
}

static root_index twiddle_of(root_index so_far, uint32_t radix, uint32_t input) {
    return (root_index){so_far.k * input, so_far.n * radix};
}

/* The last stage's twiddle for input i in each block that follows one output of the first. */
static root_index *fill_inner_blocks(root_index so_far, radices r, uint32_t i, root_index *record) {
    for (uint32_t k3 = 0; k3 < r.third; k3++) {
        for (uint32_t k2 = 0; k2 < r.second; k2++)
            *record++ =
                twiddle_of(after_stage(after_stage(so_far, r.second, k2), r.third, k3), r.last, i);
    }
    return record;
}

static root_index *fill_last_stage(record_layout layout, uint32_t outer, root_index *record) {
    const radices r = layout.stages;
    for (uint32_t i = 1; layout.lists_last && i < twiddle_count(r.last); i++) {
        for (uint32_t k1 = 0; k1 < r.first; k1++)
            record = fill_inner_blocks(after_first_stage(layout, outer, k1), r, i, record);
    }
    for (uint32_t i = 1; !layout.lists_last && i < twiddle_count(r.last); i *= 2) {
        for (uint32_t k1 = 0; k1 < r.first; k1++)
            *record++ =
                twiddle_of(after_first_stage(layout, outer, k1), inner_blocks(r) * r.last, i);
        record = fill_inner_blocks((root_index){0, 1}, r, i, record);
    }
    return record;
}

static root_index *fill_butterfly(root_index so_far, uint32_t radix, root_index *record) {
    for (uint32_t i = 0; i < twiddle_count(radix); i++) *record++ = twiddle_of(so_far, radix, i);
    return record;
}

void record_fill(record_layout layout, uint32_t outer_frequency, root_index *record) {
    const radices r = layout.stages;
    for (uint32_t k1 = 0; k1 < r.first; k1++)
        record = fill_butterfly(after_first_stage(layout, outer_frequency, k1), r.second, record);
    for (uint32_t line = 0; r.third > 1 && line < r.first * r.second; line++) {
        const root_index first = after_first_stage(layout, outer_frequency, line / r.second);
        record = fill_butterfly(after_stage(first, r.second, line % r.second), r.third, record);
    }
    record = fill_last_stage(layout, outer_frequency, record);
    for (uint32_t i = 0; i < twiddle_count(r.first); i++) {
        *record++ =
            twiddle_of(before_first_stage(layout, outer_frequency), r.first / layout.layers, i);
    }
}
