#include "fft/library/schedule.h"

#include "base/memory.h"
#include "fft/library/tables.h"

#include <string.h>

void schedule_start(schedule *s, tile_limits limits) {
    memset(s, 0, sizeof *s);
    s->limits = limits;
    s->fits = true;
    s->numbers[TABLES] = 1; /* to a view, 0 means no table */
}

int schedule_table(schedule *s, size_t numbers) {
    s->numbers[TABLES] += numbers;
    return (int)(s->numbers[TABLES] - numbers);
}

endpoint endpoint_in(role where, int format, int count, int period, int pitch) {
    return (endpoint){
        where, {.format = format, .pitch = pitch, .period = period, .count = count, .divisor = 1}};
}

static int find_twiddles(schedule *s, const pass *p) {
    for (const step *other = s->steps; other < s->steps + s->step_count; other++) {
        if (other->pass.before == p->before && other->pass.sums == p->sums &&
            memcmp(other->pass.radices, p->radices, sizeof p->radices) == 0)
            return other->pass.twiddles;
    }
    return schedule_table(s, twiddle_count(p));
}

/* The scratch buffer that `after` is not in. */
static endpoint scratch_after(endpoint after, int length, int inner_count) {
    return endpoint_in(after.role == SCRATCH ? MORE_SCRATCH : SCRATCH, FORMAT_INTERLEAVED, length,
                       length, length * inner_count);
}

static void add_pass(schedule *s, route way, role from, role to, pass p) {
    shape_pass(&p, s->limits);
    p.twiddles = find_twiddles(s, &p);
    s->steps[s->step_count++] = (step){way, from, to, p};
}

/* An FFT. If `t.to` is in scratch space, this chooses which, and returns it. */
static role add_passes(schedule *s, axis_transform t, int length) {
    int lengths[MAX_PASSES];
    const int count = split_into_passes(length, t.inner_count, s->limits, lengths);
    s->fits = s->fits && count > 0;
    endpoint from = t.from;
    for (int i = 0, before = 1; i < count; before *= lengths[i++]) {
        const endpoint scratch = scratch_after(from, length, t.inner_count);
        endpoint to = i + 1 < count ? scratch : t.to;
        if (to.role == SCRATCH) to.role = scratch.role;
        if (to.role != TABLES)
            s->numbers[to.role] =
                LARGER(s->numbers[to.role], (size_t)t.outer_count * (size_t)to.view.pitch);

        add_pass(s, t.route, from.role, to.role,
                 (pass){before, lengths[i], length / before / lengths[i], t.outer_count,
                        t.inner_count, .from = from.view, .to = to.view});
        from = to;
    }
    return from.role;
}

static chirp_tables find_chirp(schedule *s, int length) {
    for (int i = 0; i < s->chirp_count; i++) {
        if (s->chirps[i].length == length) return s->chirps[i];
    }
    const int padded = fast_length_at_least(2 * length - 1);
    chirp_tables c = {length, padded, .chirp = schedule_table(s, (size_t)length)};
    c.spectrum = schedule_table(s, (size_t)padded);
    s->chirps[s->chirp_count++] = c;

    axis_transform t = {ROUTE_SET_UP, 1, 1,
                        endpoint_in(TABLES, FORMAT_INTERLEAVED, length, padded, 0),
                        endpoint_in(TABLES, FORMAT_INTERLEAVED, padded, padded, 0)};
    t.from.view.start = c.chirp;
    t.from.view.extension = EXTEND_EVEN;
    t.from.view.conjugated = true;
    t.to.view.start = c.spectrum;
    t.to.view.divisor = padded;
    add_passes(s, t, padded);
    return c;
}

/* As 2 n k = n^2 + k^2 - (k - n)^2, a DFT is a convolution between two multiplications by the
 * chirp. A second forward FFT serves as the inverse, with its output reversed. */
static void add_bluestein(schedule *s, axis_transform t) {
    const chirp_tables c = find_chirp(s, t.from.view.period);
    axis_transform there = t, back = t;
    there.from.view.factors = back.to.view.factors = c.chirp;
    there.to = back.from = scratch_after(t.from, c.padded_length, t.inner_count);
    there.to.view.factors = c.spectrum;
    back.to.view.reversed = true;
    back.from.role = add_passes(s, there, c.padded_length);
    add_passes(s, back, c.padded_length);
}

void schedule_axis(schedule *s, axis_transform t) {
    const view *v = &t.from.view;
    if (v->extension == EXTEND_EVEN && suits_summed_dct(v->count, t.inner_count, s->limits)) {
        add_pass(s, t.route, t.from.role, t.to.role,
                 (pass){1, v->count, 1, t.outer_count, t.inner_count, *v, t.to.view,
                        .sums = SUMS_OF_DCT});
    } else if (split_into_passes(v->period, t.inner_count, s->limits, (int[MAX_PASSES]){0}) > 0) {
        add_passes(s, t, v->period);
    } else {
        add_bluestein(s, t);
    }
}

void schedule_fill_tables(const schedule *s, void *tables) {
    const bool is_double = s->limits.number_bytes == sizeof(cl_double2);
    size_t filled = 0;
    for (const step *each = s->steps; each < s->steps + s->step_count; each++) {
        if ((size_t)each->pass.twiddles >= filled) /* or else an earlier step shares them */
            filled = twiddles_fill(&each->pass, tables, is_double);
    }
    for (const chirp_tables *c = s->chirps; c < s->chirps + s->chirp_count; c++)
        chirp_fill(c->length, c->chirp, tables, is_double);
}
