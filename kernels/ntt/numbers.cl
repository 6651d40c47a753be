// Gaussian integers x + i y, modulo M61 and M31 side by side.
//
// Each makes a field, since -1 is no square modulo either prime. Its elements of norm 1 are the
// roots of unity of order 2^61 or 2^31, and conjugation inverts them: all that an FFT asks of the
// complex numbers, but with no rounding.
//
// A hybrid plan has an estimate in single precision too, or in place of the part modulo M31. It
// gives a word's top bits, and the residues the rest. All three parts are always written out here.
// One that a plan lacks (WITH_M31, WITH_ESTIMATE) is never stored, so the compiler drops its work.

// With padding, NVIDIA's compiler would keep some arrays of these in memory.
typedef struct __attribute__((packed, aligned(8))) {
    ulong2 large; // modulo M61
    int2 small;   // modulo M31
    float2 estimate;
} number;

INLINE number number_of(ulong large_x, ulong large_y, int small_x, int small_y, float2 estimate) {
    const number n = {(ulong2)(large_x, large_y), (int2)(small_x, small_y), estimate};
    return n;
}

INLINE float2 times_i(float2 a) { return (float2)(-a.y, a.x); }
INLINE float2 multiply_estimates(float2 a, float2 b) { return a * b.x + times_i(a) * b.y; }

INLINE number zero(void) { return number_of(0, 0, 0, 0, 0); }

INLINE number swap_xy(number a) {
    return number_of(a.large.y, a.large.x, a.small.y, a.small.x, a.estimate.yx);
}

// In these five, the large parts may go below 0 and wrap round, until `lift` brings them back.
INLINE number plus(number a, number b) {
    return number_of(a.large.x + b.large.x, a.large.y + b.large.y, add31(a.small.x, b.small.x),
                     add31(a.small.y, b.small.y), a.estimate + b.estimate);
}

INLINE number minus(number a, number b) {
    return number_of(a.large.x - b.large.x, a.large.y - b.large.y, subtract31(a.small.x, b.small.x),
                     subtract31(a.small.y, b.small.y), a.estimate - b.estimate);
}

// a + i b
INLINE number plus_i(number a, number b) {
    return number_of(a.large.x - b.large.y, a.large.y + b.large.x, subtract31(a.small.x, b.small.y),
                     add31(a.small.y, b.small.x), a.estimate + times_i(b.estimate));
}

// a - i b
INLINE number minus_i(number a, number b) {
    return number_of(a.large.x + b.large.y, a.large.y - b.large.x, add31(a.small.x, b.small.y),
                     subtract31(a.small.y, b.small.x), a.estimate - times_i(b.estimate));
}

// i (a - b)
INLINE number difference_times_i(number a, number b) {
    return number_of(b.large.y - a.large.y, a.large.x - b.large.x, subtract31(b.small.y, a.small.y),
                     subtract31(a.small.x, b.small.x), times_i(a.estimate - b.estimate));
}

INLINE number lift(number a, int units) {
    a.large += units * M61;
    return a;
}

INLINE void expect_tight(number a) { EXPECT(is_tight(a.large.x) && is_tight(a.large.y)); }

INLINE number tighten(number a) {
    return number_of(fold61(a.large.x), fold61(a.large.y), a.small.x, a.small.y, a.estimate);
}

// Multiplies by a factor that is a power of 2 in each field.
INLINE number rotate_parts(number a, uint large_bits, uint small_bits, float factor) {
    return number_of(rotate61(a.large.x, large_bits), rotate61(a.large.y, large_bits),
                     rotate31(a.small.x, small_bits), rotate31(a.small.y, small_bits),
                     a.estimate * factor);
}

// A number c + i s that is ready to multiply by. Its `exact` parts are the balanced limbs of s,
// c - s and c + s modulo M61, all divided by 2^31, and the number modulo M31 as a factor. Vectors
// are read in few pieces.
#if WITH_M31 && WITH_ESTIMATE

typedef struct {
    int4 low, high;
    float2 estimate, unused;
} twiddle;

INLINE int8 exact_of(twiddle w) { return (int8)(w.low, w.high); }
INLINE float2 estimate_of(twiddle w) { return w.estimate; }

INLINE twiddle twiddle_of(int8 exact, float2 estimate) {
    const twiddle w = {exact.lo, exact.hi, estimate, 0};
    return w;
}

#else

typedef int8 twiddle;

INLINE int8 exact_of(twiddle w) { return w; }
INLINE float2 estimate_of(twiddle w) { return as_float2(w.s67); }

INLINE twiddle twiddle_of(int8 exact, float2 estimate) {
    return WITH_M31 ? exact : (int8)(exact.lo, exact.s45, as_int2(estimate));
}

#endif

// Prepares a tight number for multiplying by. Its large part then counts as 2^31 times what it is.
INLINE twiddle as_twiddle(number a) {
    expect_tight(a);
    return twiddle_of(
        (int8)(balanced_limbs_of(a.large.y), balanced_limbs_of(a.large.x - a.large.y + 2 * M61),
               balanced_limbs_of(a.large.x + a.large.y), factor31(a.small.x), factor31(a.small.y)),
        a.estimate);
}

// Three real products do for the large part: with k = (x - y) s,
//     (x + i y) (c + i s) = k + x (c - s) + i (k + y (c + s)).
INLINE number multiply_limbs(limbs x, limbs y, int2 small, float2 estimate, twiddle w) {
    const limbs s = exact_of(w).s01, c_minus_s = exact_of(w).s23, c_plus_s = exact_of(w).s45;
    const products k = add_product(no_products(0), x - y, s);
    const int2 small_product = WITH_M31 ? multiply31(small, exact_of(w).s67) : 0;
    return number_of(reduce61(add_product(k, x, c_minus_s)), reduce61(add_product(k, y, c_plus_s)),
                     small_product.x, small_product.y,
                     multiply_estimates(estimate, estimate_of(w)));
}

// The product of a loose number and a twiddle, which is tight.
LONG_FUNCTION number multiply(number a, twiddle w) {
    return multiply_limbs(limbs_of(a.large.x), limbs_of(a.large.y), a.small, a.estimate, w);
}

INLINE number multiply_conjugate(number a, twiddle w) { return swap_xy(multiply(swap_xy(a), w)); }

LONG_FUNCTION twiddle twiddle_product(twiddle a, twiddle b) {
    const int8 exact = exact_of(a);
    return as_twiddle(
        multiply_limbs(exact.s23 + exact.s01, exact.s01, exact.s67 >> 1, estimate_of(a), b));
}

// a b - less, tight, with the large part of a b multiplied by 2^31. The factors are below 7 units,
// and `less` up to 2.
LONG_FUNCTION number product(number a, number b, bool is_square, number less) {
    const limbs x = balanced_limbs_of(a.large.x), y = balanced_limbs_of(a.large.y);
    const limbs u = balanced_limbs_of(b.large.x), v = balanced_limbs_of(b.large.y);
    products real = no_products(less.large.x), imaginary = no_products(less.large.y);
    if (is_square) {
        real = add_square(add_square(real, x, 1), y, -1);
        imaginary = add_product(imaginary, 2 * x, y);
    } else {
        real = add_product(add_product(real, x, u), -y, v);
        imaginary = add_product(add_product(imaginary, x, v), y, u);
    }
    const int2 small = multiply31(a.small, (int2)(factor31(b.small.x), factor31(b.small.y)));
    return number_of(reduce61(real), reduce61(imaginary), subtract31(small.x, less.small.x),
                     subtract31(small.y, less.small.y),
                     multiply_estimates(a.estimate, b.estimate) - less.estimate);
}

// A real number, prepared for multiplying by as a twiddle is.
typedef struct {
    limbs large;
    int small; // as a factor
} real_constant;
