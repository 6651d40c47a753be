#include "engine/device/spectrum_store.h"

#include <math.h>
#include <string.h>

/* Taps, a sequence with its spare entries, and outputs; a slot may be listed many times. */
enum { LIST_ENTRIES = 5 * MOST_SLOTS };

/* Fewer neighbouring bins would waste most of each line of the cache. */
enum { LEAST_LANES = 8, WHOLE_SECTOR_LANES = 4 };

/* Two costs for the pacer, counted in squarings: the arithmetic of one tap for one output, and
 * moving one spectrum. */
static const double TAP_STEPS = 0.03, SPECTRUM_STEPS = 0.25;

/* t = -i sqrt(z) for position j of a pair of rows is the product of entries j and ROW_LENGTH + the
 * pair's frequency in its layer, which modulo 2^p + 1 is a half higher. */
static cl_mem upload_half_roots(transform *t) {
    const arithmetic *numbers = t->plan.numbers;
    const uint32_t layers = layers_of(numbers, t->layout.words),
                   positions = store_pair_bins(&t->plan) / 2;
    const uint32_t count = positions + DIVIDE_UP(plan_row_pairs(&t->plan), layers);
    auto_free root_index *roots = allocate(count, sizeof *roots);
    for (uint32_t j = 0; j < count; j++) {
        roots[j] = j < positions ? (root_index){2 * j + positions, 4 * positions}
                                 : (root_index){2 * (j - positions) + t->plan.is_negacyclic,
                                                2 * t->layout.words / layers};
    }
    auto_free void *table = allocate(count, numbers->twiddle_bytes);
    numbers->fill_twiddles(numbers, table, roots, count);
    return session_buffer(t->session, (size_t)count * numbers->twiddle_bytes, table);
}

void store_open(spectrum_store *s, transform *t, const plan_limits *limits, uint32_t slot_count) {
    *s = (spectrum_store){
        .transform = t, .slot_count = slot_count, .run = convolution_run(&t->plan, limits)};
    s->kernels.store = program_kernel(&t->program, t->session, "rows_to_store");
    s->kernels.multiply = program_kernel(&t->program, t->session, "multiply_rows_by_stored");
    s->kernels.recall = program_kernel(&t->program, t->session, "store_to_rows");
    s->kernels.convolve = program_kernel(&t->program, t->session, "convolve");
    for (size_t i = 0; i < STORE_PIECES; i++)
        s->pieces[i] = session_buffer(t->session, store_piece_bytes(&t->plan, slot_count), NULL);
    s->half_roots = upload_half_roots(t);
    s->lists = session_buffer(t->session, LIST_ENTRIES * sizeof *s->host_lists, NULL);
    s->host_lists = session_pinned(t->session, LIST_ENTRIES * sizeof *s->host_lists);
}

void store_close(spectrum_store *s) {
    if (s->transform) session_await(s->transform->session, &s->lists_written, 0);
}

#define RUN_ROWS(s, name, ...)                                                                     \
    LAUNCH((s)->transform->session, (s)->kernels.name, plan_row_tasks(&(s)->transform->plan),      \
           (s)->transform->plan.threads, ARGUMENT((s)->transform->data),                           \
           ARGUMENT((s)->transform->row_twiddles), ARGUMENT((s)->pieces[0]),                       \
           ARGUMENT((s)->pieces[1]), ARGUMENT((s)->pieces[2]), ARGUMENT((s)->pieces[3]),           \
           ARGUMENT((s)->slot_count), ARGUMENT((s)->half_roots), __VA_ARGS__)

void store_put(spectrum_store *s, uint32_t slot, cl_mem reg) {
    transform_to_rows(s->transform, reg, s->transform->data);
    RUN_ROWS(s, store, ARGUMENT(slot));
}

void store_multiply(spectrum_store *s, cl_mem reg, uint32_t factor, uint32_t less, uint32_t kept) {
    transform_to_rows(s->transform, reg, s->transform->data);
    RUN_ROWS(s, multiply, ARGUMENT(factor), ARGUMENT(less), ARGUMENT(kept));
    transform_from_rows(s->transform, reg);
}

void store_recall(spectrum_store *s, cl_mem reg, uint32_t slot) {
    RUN_ROWS(s, recall, ARGUMENT(slot));
    transform_from_rows(s->transform, reg);
}

/* Returns where the outputs' list begins. */
static uint32_t upload_lists(spectrum_store *s, const convolution *c) {
    session *device = s->transform->session;
    const uint32_t taps = c->reach + 1, length = c->count + 2 * c->reach;
    const uint32_t outputs_at = taps + length + s->run;
    session_await(device, &s->lists_written, 0);
    if (device->failed) return outputs_at;
    /* The spare entries are multiplied by 0, so they must hold numbers. */
    for (uint32_t i = taps + length; i < outputs_at; i++)
        s->host_lists[i] = c->sequence[length - 1];
    memcpy(s->host_lists, c->taps, taps * sizeof *c->taps);
    memcpy(s->host_lists + taps, c->sequence, length * sizeof *c->sequence);
    memcpy(s->host_lists + outputs_at, c->outputs, c->count * sizeof *c->outputs);
    session_write(device, s->lists, s->host_lists, (outputs_at + c->count) * sizeof *s->host_lists);
    s->lists_written = session_mark(device);
    return outputs_at;
}

/* Launches as many outputs as one group can make for each of its bins. */
static void convolve_some(spectrum_store *s, uint32_t reach, uint32_t outputs_at, cl_uint2 outputs,
                          pacer *p) {
    const device_plan *plan = &s->transform->plan;
    const uint32_t count = outputs.s[1] - outputs.s[0];
    uint32_t lanes = plan->threads / DIVIDE_UP(count, s->run);
    if (lanes > WHOLE_SECTOR_LANES) lanes -= lanes % WHOLE_SECTOR_LANES;

    const uint32_t all_bins = plan_row_pairs(plan) * store_pair_bins(plan);
    const uint32_t piece_bins = store_piece_pairs(plan) * store_pair_bins(plan);
    const double steps = TAP_STEPS * count * (reach + 1) + SPECTRUM_STEPS * (3 * reach + 2 * count);
    for (uint32_t done = 0, bins = 0; done < all_bins; done += bins) {
        const double wanted = ceil(pacer_batch_size(p) / steps * all_bins / lanes) * lanes;
        bins = (uint32_t)fmin(wanted, SMALLER(piece_bins - done % piece_bins, all_bins - done));
        const cl_uint2 range = {{done % piece_bins, done % piece_bins + bins}};
        LAUNCH(s->transform->session, s->kernels.convolve, DIVIDE_UP(bins, lanes), plan->threads,
               ARGUMENT(s->pieces[done / piece_bins]), ARGUMENT(s->slot_count), ARGUMENT(s->lists),
               ARGUMENT(reach), ARGUMENT(outputs_at), ARGUMENT(outputs), ARGUMENT(range),
               ARGUMENT(lanes));
        pacer_add_piece(p, steps * bins / all_bins);
    }
}

void store_convolve(spectrum_store *s, const convolution *c, pacer *p) {
    const uint32_t outputs_at = upload_lists(s, c);
    const uint32_t most = LARGER(s->transform->plan.threads / LEAST_LANES, 1) * s->run;
    for (uint32_t done = 0; done < c->count; done += most)
        convolve_some(s, c->reach, outputs_at, (cl_uint2){{done, SMALLER(done + most, c->count)}},
                      p);
}
