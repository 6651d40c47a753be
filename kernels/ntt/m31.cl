// Arithmetic modulo M31 = 2^31 - 1, on signed values from -M31 to M31.
//
// A sum reduces its operands, and not its result. A product takes any value, so the outputs of a
// DFT need no reduction at all.

#define M31 0x7fffffff

// The same residue, from 0 up or from 0 down. As unsigned numbers, the negative ones are greater.
INLINE int positive31(int x) {
    EXPECT(x >= -M31);
    return min((uint)x, (uint)x + M31);
}

INLINE int negative31(int x) {
    EXPECT(x >= -M31);
    return max((uint)x, (uint)x - M31);
}

// A compiler that saw this M31 cancel in the next reduction would take more instructions for both.
INLINE int add31(int a, int b) { return hidden_zero() - M31 + positive31(a) + positive31(b); }

INLINE int subtract31(int a, int b) { return positive31(a) - positive31(b); }

// The residue that is nearest to 0.
INLINE int centred31(int x) { return positive31(x) - (positive31(x) >> 30) * M31; }

// x * 2^bits, for bits < 31.
INLINE int rotate31(int x, uint bits) { return ((uint)x << bits & M31) + (x >> (31 - bits)); }

// Twice x, for x up to 2^61 + 2^29.
INLINE int twice31(ulong x) { return (2 * (uint)x | -M31) + (uint)(x >> 30); }

// One factor of each product comes centred and doubled, so that a sum of two parts at bit 32.
INLINE int factor31(int x) { return 2 * (uint)(positive31(x) + ((uint)positive31(x) >> 30)); }

INLINE int reduce31(long doubled) {
    const uint2 sum = halves(doubled);
    return sum.x / 2 + negative31(sum.y);
}

INLINE long product31(int a, int factor) { return (long)a * factor; }

// The product of two Gaussian integers.
INLINE int2 multiply31(int2 a, int2 factor) {
    return (int2)(reduce31(product31(a.x, factor.x) - product31(a.y, factor.y)),
                  reduce31(product31(a.x, factor.y) + product31(a.y, factor.x)));
}
