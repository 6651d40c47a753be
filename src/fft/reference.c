#include "fft/reference.h"

#include "base/memory.h"
#include "fft/butterflies.h"

#include <stdlib.h>

static precise_number root(uint64_t k, uint64_t n) {
    const precise_root w = root_of_unity(k, n);
    return w.cosine + w.sine * I;
}

/* Radix 2 and in place. The output is in bit-reversed order. */
static void scrambled_fft(precise_number *x, size_t n, const precise_number *roots, size_t step) {
    if (n == 1) return;
    for (size_t i = 0; i < n / 2; i++) {
        const precise_number difference = x[i] - x[i + n / 2];
        x[i] += x[i + n / 2];
        x[i + n / 2] = difference * roots[i * step];
    }
    scrambled_fft(x, n / 2, roots, 2 * step);
    scrambled_fft(x + n / 2, n / 2, roots, 2 * step);
}

static size_t bit_reversed(size_t i, size_t n) {
    size_t reversed = 0;
    for (; n > 1; n /= 2, i /= 2) reversed = 2 * reversed + i % 2;
    return reversed;
}

/* A power of 2 is transformed as it is, and any other length through Bluestein's convolution. */
typedef struct {
    size_t length, padded;
    precise_number *roots, *work, *chirp, *chirp_spectrum, *product;
} line_transform;

static line_transform prepare(size_t length) {
    line_transform t = {length, .padded = 1};
    const int is_power = (length & (length - 1)) == 0;
    while (t.padded < (is_power ? length : 2 * length)) t.padded *= 2;
    t.roots = allocate(t.padded / 2, sizeof *t.roots);
    t.work = allocate(t.padded, sizeof *t.work);
    for (size_t i = 0; i < t.padded / 2; i++) t.roots[i] = root(i, t.padded);
    if (is_power) return t;

    t.chirp = allocate(length, sizeof *t.chirp);
    t.chirp_spectrum = allocate(t.padded, sizeof *t.chirp_spectrum);
    t.product = allocate(t.padded, sizeof *t.product);
    for (size_t i = 0; i < length; i++) {
        t.chirp[i] = root(i * i, 2 * length);
        t.chirp_spectrum[i] = t.chirp_spectrum[(t.padded - i) % t.padded] =
            conjl(t.chirp[i]) / t.padded;
    }
    scrambled_fft(t.chirp_spectrum, t.padded, t.roots, 1);
    return t;
}

static void transform_line(const line_transform *t, precise_number *x, size_t stride) {
    const size_t n = t->padded;
    for (size_t i = 0; i < n; i++)
        t->work[i] = i < t->length ? x[i * stride] * (t->chirp ? t->chirp[i] : 1) : 0;
    scrambled_fft(t->work, n, t->roots, 1);
    if (t->chirp) {
        for (size_t i = 0; i < n; i++)
            t->product[bit_reversed(i, n)] = t->work[i] * t->chirp_spectrum[i];
        scrambled_fft(t->product, n, t->roots, 1);
    }
    for (size_t i = 0; i < t->length; i++)
        x[i * stride] = t->chirp ? t->product[bit_reversed(i ? n - i : 0, n)] * t->chirp[i]
                                 : t->work[bit_reversed(i, n)];
}

void reference_dft(precise_number *data, const size_t lengths[3]) {
    const size_t points = lengths[0] * LARGER(lengths[1], 1) * LARGER(lengths[2], 1);
    for (size_t axis = 0, stride = 1; axis < 3 && lengths[axis]; stride *= lengths[axis++]) {
        const line_transform t = prepare(lengths[axis]);
        for (size_t line = 0; line < points / t.length; line++)
            transform_line(&t, data + line / stride * stride * t.length + line % stride, stride);
        precise_number *const arrays[] = {t.roots, t.work, t.chirp, t.chirp_spectrum, t.product};
        for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    }
}
