// Arithmetic modulo M61 = 2^61 - 1, where 2^61 = 1.
//
// Reduction is put off as long as 64 bits allow. A value is "tight" if it is below 2^61 + 2^33,
// and "loose" if it is anything from 0 to 8 M61. Ranges in comments count in units of M61.

#define M61 0x1fffffffffffffffUL

INLINE bool is_tight(ulong x) { return x < (1UL << 61) + (1UL << 33); }

// From loose to tight: below 2^61 + 7.
INLINE ulong fold61(ulong x) {
    EXPECT(x <= 8 * M61);
    return (x & M61) + (x >> 61);
}

// OpenCL takes the count of a shift modulo 64, which is one more instruction unless it is known.
INLINE uint shift_count(uint bits) {
    ASSUME(bits < 64);
    return bits;
}

// x * 2^bits, for bits < 61. The result is tight if x is below 2^61, or if bits <= 30.
INLINE ulong rotate61(ulong x, uint bits) {
    return (x << bits & M61) + (x >> shift_count(61 - bits));
}

// lo + hi * 2^30. Products of such limbs can be summed in 64 bits with no carry to catch.
typedef int2 limbs;

// Splits a loose value. The low limb is below 2^30 + 7, the high one below 2^31, and neither is
// negative.
INLINE limbs limbs_of(ulong x) {
    return (limbs)(opaque_uint(((uint)x & hidden_constant(0x3fffffff)) + (halves(x).y >> 29)),
                   opaque_uint((uint)(x >> 30) & hidden_constant(0x7fffffff)));
}

// Splits a value below 7 units into limbs that are "balanced": about 0, and so half as large as
// those above.
INLINE limbs balanced_limbs_of(ulong x) {
    EXPECT(x < 7 * M61 + M61 / 4);
    return limbs_of(x + (1UL << 60) + (1 << 29)) - (limbs)(1 << 29, 1 << 30);
}

INLINE ulong multiply_add_wide(int a, int b, ulong sum) {
    return opaque_ulong(sum + (ulong)((long)a * b));
}

// Twice a sum of products, as ends + middle * 2^31. The high limbs' product counts 2 * 2^60 = 1.
typedef struct {
    ulong ends, middle;
} products;

// The sums start far enough from 0, and from overflow, for two of the terms below and a value
// of up to 2 units, which is subtracted from the result.
INLINE products no_products(ulong less) {
    EXPECT(less < 2 * M61 + M61 / 4);
    const products sums = {opaque_ulong(4 * M61 + hidden_constant(0)),
                           opaque_ulong(3 * M61 + hidden_constant(0) - less)};
    return sums;
}

// `b` is balanced. This adds at most 1.5 units to the ends and 1 to the middle, of either sign; or
// half as much if `a` is balanced too.
INLINE products add_product(products sums, limbs a, limbs b) {
    sums.ends = multiply_add_wide(a.hi, b.hi, multiply_add_wide(a.lo, 2 * b.lo, sums.ends));
    sums.middle = multiply_add_wide(a.hi, b.lo, multiply_add_wide(a.lo, b.hi, sums.middle));
    return sums;
}

INLINE products add_square(products sums, limbs a, int sign) {
    sums.ends =
        multiply_add_wide(sign * a.hi, a.hi, multiply_add_wide(sign * a.lo, 2 * a.lo, sums.ends));
    sums.middle = multiply_add_wide(sign * a.hi, 2 * a.lo, sums.middle);
    return sums;
}

// The sum of the products times 2^31, tight. The host divides each constant by 2^31 to make up.
// Multiplying by 2^30 takes the middle to 2^61 = 1, and the upper half of the ends to 2^62 = 2.
INLINE ulong reduce61(products sums) {
    const uint2 ends = halves(sums.ends);
    // AMD's cards do that in one instruction as a product, but in five as a shift.
    const ulong sum = sums.middle + wide(ends.x, AMD_ASSEMBLY ? hidden_constant(1 << 30) : 1 << 30);
    const ulong result = (sum & M61) + (ulong)opaque_uint((halves(sum).y >> 29) + ends.y) + ends.y;
    EXPECT(sums.ends > M61 / 2 && sums.ends < 7 * M61 + M61 / 2 && sum >= sums.middle);
    EXPECT(is_tight(result));
    return result;
}
