#include "fft/butterflies.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const long double QUARTER_TURN = 1.57079632679489661923132169163975144L; /* pi / 2 */

precise_root root_of_unity(uint64_t k, uint64_t n) {
    if (n == 0) abort();
    /* Take off the nearest whole number of quarter turns, exactly, to leave at most an eighth. */
    k %= n;
    const uint64_t quarters = (8 * k + n) / (2 * n);
    const long double angle =
        QUARTER_TURN * (long double)((int64_t)(4 * k) - (int64_t)(quarters * n)) / (long double)n;
    const long double c = cosl(angle), s = sinl(angle);
    switch (quarters % 4) {
    case 0: return (precise_root){c, -s};
    case 1: return (precise_root){-s, -c};
    case 2: return (precise_root){-c, s};
    default: return (precise_root){s, c};
    }
}

/* Every intermediate result is a constant t<number> of the generated function. */
typedef unsigned term;

typedef struct {
    text_builder *out;
    term next;
    const char *suffix; /* of a constant */
} writer;

static term begin_term(writer *w) {
    text_add(w->out, "    const number t%u = ", w->next);
    return w->next++;
}

PRINTF_LIKE(2) static term define(writer *w, const char *format, ...) {
    const term defined = begin_term(w);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(w->out, format, arguments);
    va_end(arguments);
    text_add(w->out, ";\n");
    return defined;
}

/* Exact, and with no point, which a caller of the library may have made a comma. */
static label literal(const writer *w, long double value) {
    int exponent = 0;
    const double digits = ldexp(frexp(fabs((double)value), &exponent), DBL_MANT_DIG);
    return label_of("%s0x%" PRIx64 "p%d%s", signbit(value) ? "-" : "", (uint64_t)digits,
                    exponent - DBL_MANT_DIG, w->suffix);
}

/* x * exp(-2 pi i k / n): whole quarter turns, which are free, and at most an eighth of a turn. */
static term rotate(writer *w, term x, unsigned k, unsigned n) {
    const unsigned quarters = (8 * k + n - 1) / (2 * n);
    const precise_root rest = root_of_unity(4 * k + (4 - quarters) * n, 4ul * n);
    if (4 * k != quarters * n) {
        x = define(w, "turn(t%u, %s, %s)", x, literal(w, rest.cosine).text,
                   literal(w, rest.sine / rest.cosine).text);
    }
    for (unsigned i = 0; i < quarters % 4; i++) x = define(w, "-times_i(t%u)", x);
    return x;
}

/* Inputs j and n - j meet the same cosines and opposite sines, so work on sums and differences. */
static void odd_prime_dft(writer *w, term *x, unsigned n) {
    const unsigned half = n / 2;
    term sums[MAX_FIRST_RADIX], differences[MAX_FIRST_RADIX];
    term total = x[0];
    for (unsigned j = 1; j <= half; j++) {
        sums[j] = define(w, "t%u + t%u", x[j], x[n - j]);
        differences[j] = define(w, "t%u - t%u", x[j], x[n - j]);
        total = define(w, "t%u + t%u", total, sums[j]);
    }
    for (unsigned k = 1; k <= half; k++) {
        term even = x[0], odd = 0;
        for (unsigned j = 1; j <= half; j++) {
            const precise_root root = root_of_unity((uint64_t)j * k, n);
            even = define(w, "t%u + %s * t%u", even, literal(w, root.cosine).text, sums[j]);
            odd = j == 1 ? define(w, "%s * t%u", literal(w, root.sine).text, differences[j])
                         : define(w, "t%u + %s * t%u", odd, literal(w, root.sine).text,
                                  differences[j]);
        }
        x[k] = define(w, "t%u + times_i(t%u)", even, odd);
        x[n - k] = define(w, "t%u - times_i(t%u)", even, odd);
    }
    x[0] = total;
}

/* The first factor to take out of n, or 0 if n is 1 or a prime. */
static unsigned leading_factor(unsigned n) {
    static const unsigned preferred[] = {4, 2, 3};
    for (unsigned i = 0; i < 3; i++) {
        if (n % preferred[i] == 0 && preferred[i] < n) return preferred[i];
    }
    return 0;
}

bool are_coprime(uint32_t a, uint32_t b) { return b == 0 ? a == 1 : are_coprime(b, a % b); }

static void dft(writer *w, term *x, unsigned n);

/* n = a * b: b DFTs of length a, then a of length b. Coprime factors need no twiddles between
 * them (Good and Thomas); others do (Cooley and Tukey). */
static void composite_dft(writer *w, term *x, unsigned a, unsigned b) {
    const unsigned n = a * b;
    const bool twiddled = !are_coprime(a, b);
    term rows[MAX_FIRST_RADIX][MAX_FIRST_RADIX] = {{0}};
    for (unsigned j = 0; j < b; j++) {
        term column[MAX_FIRST_RADIX] = {0};
        for (unsigned i = 0; i < a; i++) column[i] = x[(i * b + (twiddled ? j : j * a)) % n];
        dft(w, column, a);
        for (unsigned k = 0; k < a; k++)
            rows[k][j] = twiddled ? rotate(w, column[k], j * k, n) : column[k];
    }
    for (unsigned k = 0; k < a; k++) dft(w, rows[k], b);
    for (unsigned k = 0; k < n; k++) x[k] = rows[k % a][twiddled ? k / a : k % b];
}

/* Replaces the terms x[0] to x[n - 1] by those of their DFT. */
static void dft(writer *w, term *x, unsigned n) {
    const unsigned factor = leading_factor(n);
    if (factor) {
        composite_dft(w, x, factor, n / factor);
    } else if (n == 2) {
        const term sum = define(w, "t%u + t%u", x[0], x[1]);
        x[1] = define(w, "t%u - t%u", x[0], x[1]);
        x[0] = sum;
    } else if (n > 2) {
        odd_prime_dft(w, x, n);
    }
}

static void write_radix(text_builder *out, unsigned radix, precision bits) {
    writer w = {out, 0, bits == SINGLE_PRECISION ? "f" : ""};
    term x[MAX_FIRST_RADIX] = {0};
    text_add(out, "INLINE void dft%u(number *x) {\n", radix);
    for (unsigned i = 0; i < radix; i++) x[i] = define(&w, "x[%u]", i);
    dft(&w, x, radix);
    for (unsigned i = 0; i < radix; i++) text_add(out, "    x[%u] = t%u;\n", i, x[i]);

    text_add(out, "}\n\nconstant number roots%u[] = {\n", radix);
    for (unsigned k = 0; k < radix; k++) {
        const precise_root root = root_of_unity(k, radix);
        text_add(out, "    (number)(%s, %s),\n", literal(&w, root.cosine).text,
                 literal(&w, root.sine).text);
    }
    text_add(out, "};\n\n");
}

void butterflies_write(text_builder *out, uint32_t radix_set, precision bits) {
    for (unsigned radix = 2; radix <= MAX_FIRST_RADIX; radix++) {
        if (radix_set >> radix & 1) write_radix(out, radix, bits);
    }
    text_add(out, "INLINE void dft(uint radix, number *x) {\n");
    for (unsigned radix = 2; radix <= MAX_FIRST_RADIX; radix++) {
        if (radix_set >> radix & 1) text_add(out, "    if (radix == %u) dft%u(x);\n", radix, radix);
    }
    text_add(out, "}\n\nINLINE number root_of_unity(uint radix, uint k) {\n");
    for (unsigned radix = 2; radix <= MAX_FIRST_RADIX; radix++) {
        if (radix_set >> radix & 1)
            text_add(out, "    if (radix == %u) return roots%u[k];\n", radix, radix);
    }
    text_add(out, "    return (number)(1, 0);\n}\n\n");
}

void butterflies_write_twist(text_builder *out, unsigned order) {
    writer w = {out, 1, ""};
    text_add(out, "INLINE number twisted(number t0, uint k) {\n");
    for (unsigned k = 1; k < order; k++) {
        const term turned = rotate(&w, 0, k, order);
        text_add(out, "    if (k == %u) return t%u;\n", k, turned);
    }
    text_add(out, "    return t0;\n}\n\n");
}

unsigned butterfly_cost(uint32_t radix) {
    static const unsigned short instructions[MAX_FIRST_RADIX + 1] = {
        0, 0, 4, 12, 16, 36, 36, 66, 52, 80, 92, 150, 96, 204, 160, 168, 144, 336, 196, 414, 224};
    return instructions[radix];
}
