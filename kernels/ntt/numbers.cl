// Gaussian integers x + i y, modulo M61 and M31 side by side.
//
// Each makes a field, since -1 is no square modulo either prime. Its elements of norm 1 are the
// roots of unity of order 2^61 or 2^31, and conjugation inverts them: all that an FFT asks of the
// complex numbers, but with no rounding.

typedef struct {
    ulong2 large; // modulo M61
    uint2 small;  // modulo M31
} number;

INLINE number number_of(ulong large_x, ulong large_y, uint small_x, uint small_y) {
    const number n = {(ulong2)(large_x, large_y), (uint2)(small_x, small_y)};
    return n;
}

INLINE number zero(void) { return number_of(0, 0, 0, 0); }

INLINE number swap_parts(number a) { return number_of(a.large.y, a.large.x, a.small.y, a.small.x); }

// In these four, the large parts may go below 0 and wrap round, until `lift` brings them back.
INLINE number plus(number a, number b) {
    return number_of(a.large.x + b.large.x, a.large.y + b.large.y, add31(a.small.x, b.small.x),
                     add31(a.small.y, b.small.y));
}

INLINE number minus(number a, number b) {
    return number_of(a.large.x - b.large.x, a.large.y - b.large.y, subtract31(a.small.x, b.small.x),
                     subtract31(a.small.y, b.small.y));
}

// a + i b
INLINE number plus_i(number a, number b) {
    return number_of(a.large.x - b.large.y, a.large.y + b.large.x, subtract31(a.small.x, b.small.y),
                     add31(a.small.y, b.small.x));
}

// a - i b
INLINE number minus_i(number a, number b) {
    return number_of(a.large.x + b.large.y, a.large.y - b.large.x, add31(a.small.x, b.small.y),
                     subtract31(a.small.y, b.small.x));
}

INLINE number lift(number a, int units) {
    a.large += units * M61;
    return a;
}

INLINE number tighten(number a) {
    return number_of(fold61(a.large.x), fold61(a.large.y), a.small.x, a.small.y);
}

// Multiplies by a power of 2 in each field.
INLINE number rotate_parts(number a, uint large_bits, uint small_bits) {
    return number_of(rotate61(a.large.x, large_bits), rotate61(a.large.y, large_bits),
                     rotate31(a.small.x, small_bits), rotate31(a.small.y, small_bits));
}

// A number that is ready to multiply by, in the forms that dot61 and dot31 take.
typedef struct {
    uint4 large; // the limbs of x and of y
    uint2 twice_small;
} twiddle;

// `a` must come from `tighten` or from a product. Its large part then counts as a / 2^31.
INLINE twiddle as_twiddle(number a) {
    const limbs x = limbs_of(a.large.x), y = limbs_of(a.large.y);
    const twiddle w = {(uint4)(x.low, x.high, y.low, y.high), 2 * a.small};
    return w;
}

INLINE number multiply_limbs(limbs x, limbs y, uint2 small, twiddle w) {
    const limbs c = {w.large.s0, w.large.s1}, s = {w.large.s2, w.large.s3};
    const uint2 twice = w.twice_small;
    return number_of(dot61(x, c, y, negate_limbs(s)), dot61(x, s, y, c),
                     dot31(small.x, twice.x, small.y, twice.y ^ 2 * M31),
                     dot31(small.x, twice.y, small.y, twice.x));
}

// From loose to tight.
INLINE number multiply(number a, twiddle w) {
    return multiply_limbs(limbs_of(a.large.x), limbs_of(a.large.y), a.small, w);
}

INLINE number multiply_conjugate(number a, twiddle w) {
    return swap_parts(multiply(swap_parts(a), w));
}

INLINE twiddle twiddle_product(twiddle a, twiddle b) {
    const limbs x = {a.large.s0, a.large.s1}, y = {a.large.s2, a.large.s3};
    return as_twiddle(multiply_limbs(x, y, a.twice_small / 2, b));
}
