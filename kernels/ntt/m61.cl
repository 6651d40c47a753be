// Arithmetic modulo M61 = 2^61 - 1, where 2^61 = 1.
//
// Reduction is put off as long as 64 bits allow. A value is "tight" if it is below 2^61 + 2^33,
// and "loose" if it is anything from 0 to 8 M61. Ranges in comments count in units of M61.

#define M61 0x1fffffffffffffffUL

// From loose to tight: below 2^61 + 7.
INLINE ulong fold61(ulong x) { return (x & M61) + (x >> 61); }

// x * 2^bits, for bits < 61. The result is tight if x is below 2^61, or if bits <= 30.
INLINE ulong rotate61(ulong x, uint bits) { return (x << bits & M61) + (x >> (61 - bits)); }

// low + high * 2^31. Products of such limbs can be summed in 64 bits with no carry to catch.
typedef struct {
    uint low;  // below 2^31 + 7; below 2^31 if it comes from fold61
    uint high; // below 2^30
} limbs;

INLINE limbs limbs_of(ulong x) {
    const limbs l = {((uint)x & 0x7fffffff) + (halves(x).y >> 29),
                     as_computed((uint)(x >> 31) & 0x3fffffff)};
    return l;
}

INLINE limbs negate_limbs(limbs a) {
    const limbs l = {a.low ^ 0x7fffffff, a.high ^ 0x3fffffff};
    return l;
}

INLINE ulong wide(uint a, uint b) { return (ulong)a * b; }

// (a b + c d) / 2^31, from fold61. The host multiplies each constant by 2^31 to make up for it.
//
// The products are ends + middle * 2^31, where those of the high limbs count 2^62 = 2. Dividing by
// 2^31 is multiplying by 2^30, which takes the upper half of `ends` to 2^62 as well.
INLINE ulong dot61(limbs a, limbs b, limbs c, limbs d) {
    const uint2 ends = halves(wide(a.low, b.low) + wide(2 * a.high, b.high) + wide(c.low, d.low) +
                              wide(2 * c.high, d.high)); // 0 to 6
    const ulong middle = wide(a.low, b.high) + wide(a.high, b.low) + wide(c.low, d.high) +
                         wide(c.high, d.low); // 0 to 4
    return fold61(middle + wide(ends.x, 1u << 30) + wide(ends.y, 2));
}
