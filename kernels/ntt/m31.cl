// Arithmetic modulo M31 = 2^31 - 1, on signed values from -M31 to M31.
//
// A sum reduces its operands, and not its result. A product takes any value, so the outputs of a
// DFT need no reduction at all.

#define M31 0x7fffffff

// The same residue, from 0 to M31. As unsigned numbers, the negative ones are the greater.
INLINE int positive31(int x) {
    EXPECT(x >= -M31);
    return min((uint)x, (uint)x + M31);
}

// The same residue, from -M31 to -1. This one cannot take M31 itself.
INLINE int negative31(int x) {
    EXPECT(x >= -M31 && x < M31);
    return max((uint)x, (uint)x - M31);
}

// The residue that is nearest to 0.
INLINE int centred31(int x) { return positive31(x) - (positive31(x) >> 30) * M31; }

INLINE int add31(int a, int b) { return 0u - M31 + positive31(a) + positive31(b); }

INLINE int subtract31(int a, int b) { return positive31(a) - positive31(b); }

// x * 2^bits, for bits < 31.
INLINE int rotate31(int x, uint bits) { return ((uint)x << bits & M31) + (x >> (31 - bits)); }

// 2 x, for x below 2^61 + 2^30. That is twice its low 30 bits plus the rest; the OR subtracts M31.
INLINE int twice31(ulong x) { return (2 * (uint)x | -M31) + (uint)(x >> 30); }

// The second factor of a product is prepared as 2 * centred31(x). Then the product's bits from
// 2^31 up are the upper half of a long, and a sum of two products still fits.
INLINE int factor31(int x) { return 2 * (uint)(positive31(x) + ((uint)positive31(x) >> 30)); }

INLINE long product31(int a, int factor) { return (long)a * factor; }

// Reduces a sum of one or two results of product31.
INLINE int reduce31(long products) {
    const uint2 sum = halves(products);
    return sum.x / 2 + negative31(sum.y);
}

// The product of two Gaussian integers.
INLINE int2 multiply31(int2 a, int2 factor) {
    return (int2)(reduce31(product31(a.x, factor.x) - product31(a.y, factor.y)),
                  reduce31(product31(a.x, factor.y) + product31(a.y, factor.x)));
}
