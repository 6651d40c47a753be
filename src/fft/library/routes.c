#include "fft/library/routes.h"

#include "base/memory.h"

/* The inverse DFT is the forward one between two conjugations. */
static axis_transform inverted(axis_transform t) {
    t.from.view.conjugated = t.to.view.conjugated = true;
    t.to.view.divisor = t.to.view.period;
    return t;
}

/* Half of a real signal's spectrum stands for all of it. */
static endpoint hermitian(endpoint e) {
    e.view.extension = EXTEND_HERMITIAN;
    return e;
}

typedef struct {
    role role;
    array_layout layout;
} array;

static endpoint along_axis(const cllucas_fft_description *d, int axis, array a, int inner_count) {
    const int length = (int)d->lengths[axis];
    const bool is_even = d->kind == CLLUCAS_FFT_DCT_I;
    endpoint e = endpoint_in(a.role, a.layout.format, axis == 0 ? a.layout.row_count : length,
                             is_even ? 2 * (length - 1) : length,
                             axis == 0 ? a.layout.row_pitch : length * inner_count);
    if (is_even) e.view.extension = EXTEND_EVEN;
    return !is_even && e.view.count < length ? hermitian(e) : e;
}

/* Pairs the sequences of a DCT-I. Partners share their rounding errors, so they always come from
 * one item of the batch. */
static axis_transform paired(axis_transform t, int axis, int batch) {
    const int siblings = axis == 0 ? t.outer_count / batch : t.inner_count;
    t.from.view.siblings = t.to.view.siblings = siblings;
    t.from.view.format = t.to.view.format = axis == 0 ? FORMAT_PAIRED_ROWS : FORMAT_PAIRED_COLUMNS;
    if (axis == 0) {
        t.outer_count = DIVIDE_UP(siblings, 2) * batch;
    } else {
        t.inner_count = DIVIDE_UP(siblings, 2);
    }
    return t;
}

static void add_axis(schedule *s, const cllucas_fft_description *d, route way, int axis, array from,
                     array to) {
    axis_transform t = {way, (int)description_batch(d), .inner_count = 1};
    for (int other = 0; other < description_dimensions(d); other++) {
        if (other > axis) t.outer_count *= (int)d->lengths[other];
        if (other < axis)
            t.inner_count *= other == 0 ? from.layout.row_pitch : (int)d->lengths[other];
    }
    t.from = along_axis(d, axis, from, t.inner_count);
    t.to = along_axis(d, axis, to, t.inner_count);
    if (d->kind == CLLUCAS_FFT_DCT_I) t = paired(t, axis, (int)description_batch(d));
    schedule_axis(s, way == ROUTE_INVERSE ? inverted(t) : t);
}

/* The rows come first and, on the way back, last. Until then a real signal's spectrum would not
 * fit in the output. */
static void add_transforms(schedule *s, const cllucas_fft_description *d) {
    const array_layout signal = description_signal(d), spectrum = description_spectrum(d);
    const array result = {OUTPUT, spectrum};
    for (int axis = 0; axis < description_dimensions(d); axis++)
        add_axis(s, d, ROUTE_FORWARD, axis, axis == 0 ? (array){INPUT, signal} : result, result);

    const array work = {WORK, {FORMAT_INTERLEAVED, spectrum.row_count, spectrum.row_pitch}};
    const array between = d->kind == CLLUCAS_FFT_REAL && !d->in_place ? work : result;
    array from = {INPUT, spectrum};
    for (int axis = description_dimensions(d) - 1; axis >= 0; axis--, from = between)
        add_axis(s, d, ROUTE_INVERSE, axis, from, axis == 0 ? (array){OUTPUT, signal} : between);
}

/* The lengths of a convolution's transforms. */
typedef struct {
    int width, height;
    int half_width; /* of the spectrum */
} canvas;

/* Only the part of the result that lines up with the data must be free of wrapping round. */
static int canvas_length(const cllucas_fft_description *d, int axis) {
    const int length = (int)LARGER(d->lengths[axis], 1), kernel = (int)d->kernel_lengths[axis];
    return d->kind == CLLUCAS_FFT_CYCLIC_CONVOLUTION
               ? length
               : fast_length_at_least(LARGER(length + kernel / 2, kernel));
}

static endpoint real_rows(canvas c, role where, int width) {
    return endpoint_in(where, FORMAT_REAL, width, c.width, width);
}

static endpoint spectrum_rows(canvas c, role where) {
    return hermitian(endpoint_in(where, FORMAT_INTERLEAVED, c.half_width, c.width, c.half_width));
}

static endpoint spectrum_columns(canvas c, role where, int height) {
    return endpoint_in(where, FORMAT_INTERLEAVED, height, c.height, height * c.half_width);
}

static endpoint whole_spectrum(canvas c, role where) {
    return c.height > 1 ? spectrum_columns(c, where, c.height) : spectrum_rows(c, where);
}

static void add_to_spectrum(schedule *s, route way, canvas c, endpoint rows, int height, int batch,
                            endpoint spectrum) {
    schedule_axis(s, (axis_transform){way, height * batch, 1, rows,
                                      c.height > 1 ? spectrum_rows(c, WORK) : spectrum});
    if (c.height > 1)
        schedule_axis(s, (axis_transform){way, batch, c.half_width,
                                          spectrum_columns(c, WORK, height), spectrum});
}

static void add_convolution(schedule *s, const cllucas_fft_description *d) {
    const int width = (int)d->lengths[0], height = (int)LARGER(d->lengths[1], 1),
              batch = (int)description_batch(d);
    const int kernel_width = (int)d->kernel_lengths[0],
              kernel_height = (int)LARGER(d->kernel_lengths[1], 1);
    const canvas c = {canvas_length(d, 0), canvas_length(d, 1), canvas_length(d, 0) / 2 + 1};

    endpoint filter = whole_spectrum(c, TABLES), product = whole_spectrum(c, MORE_WORK);
    filter.view.start = schedule_table(s, (size_t)c.half_width * (size_t)c.height);
    add_to_spectrum(s, ROUTE_KERNEL, c, real_rows(c, KERNEL, kernel_width), kernel_height, 1,
                    filter);
    add_to_spectrum(s, ROUTE_CONVOLVE, c, real_rows(c, INPUT, width), height, batch, product);

    product.view.filter = filter.view.start;
    if (c.height > 1) {
        endpoint columns = spectrum_columns(c, WORK, height);
        columns.view.shift = kernel_height / 2;
        schedule_axis(
            s, inverted((axis_transform){ROUTE_CONVOLVE, batch, c.half_width, product, columns}));
        product = spectrum_rows(c, WORK);
    }
    endpoint result = real_rows(c, OUTPUT, width);
    result.view.shift = kernel_width / 2;
    schedule_axis(s,
                  inverted((axis_transform){ROUTE_CONVOLVE, height * batch, 1, product, result}));
}

void routes_add(schedule *s, const cllucas_fft_description *d) {
    if (description_is_convolution(d)) {
        add_convolution(s, d);
    } else {
        add_transforms(s, d);
    }
}
