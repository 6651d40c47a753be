// Powers by Montgomery's method, on limbs of 30 bits, whose products add up with no carries.
//
// With R = 2^(30 LIMBS), a squaring gives x^2 / R modulo f. So the powers of 2 fall, and the chain
// leads to 2^-p with no division at all; f is a factor if that is 1. A doubling goes into the
// squaring. As long as R >= 8 f, every x stays below 2 f with no correction.

#define LIMBS (WIDE ? 4 : 3)
#define LIMB_BITS 30
#define LIMB_MASK ((1u << LIMB_BITS) - 1)
#define EACH_LIMB(i) _Pragma("unroll") for (int i = 0; i < LIMBS; i++)

// Optimisers would regroup a column's sum, and then need additions of their own for it.
INLINE ulong add_product(ulong sum, uint a, uint b) {
#if PTX_GENERATION
    __asm__("mad.wide.u32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
    return sum;
#else
    return sum + (ulong)a * b;
#endif
}

// -1 / f, modulo a limb. The first guess is right to 5 bits, and each of Newton's steps doubles
// that.
INLINE uint negative_inverse(uint f) {
    uint inverse = 3 * f ^ 2;
    for (int i = 0; i < 3; i++) inverse *= 2 - f * inverse;
    return -inverse;
}

// x = (2^doubles x^2 + q f) / R, column by column. Each limb of q is the one that clears its
// column.
INLINE void square(uint *x, uint doubles, const uint *f, uint inverse) {
    uint q[LIMBS], result[LIMBS];
    ulong sum = 0;
    _Pragma("unroll") for (int column = 0; column < 2 * LIMBS - 1; column++) {
        EACH_LIMB(i) {
            const int j = column - i;
            if (i <= j && j < LIMBS) sum = add_product(sum, x[i] << (doubles + (i < j)), x[j]);
            if (j > 0 && j < LIMBS) sum = add_product(sum, q[i], f[j]);
        }
        if (column < LIMBS) {
            q[column] = (uint)sum * inverse & LIMB_MASK;
            sum = add_product(sum, q[column], f[0]);
        } else {
            result[column - LIMBS] = sum & LIMB_MASK;
        }
        sum >>= LIMB_BITS;
    }
    result[LIMBS - 1] = sum;
    EACH_LIMB(i) x[i] = result[i];
}

// Of 2^-p modulo f, from 0 to f - 1.
INLINE uint power_digest(candidate number, chain way) {
    uint f[LIMBS], x[LIMBS];
    EACH_LIMB(i) {
        f[i] = bits_from(number, i * LIMB_BITS) & LIMB_MASK;
        x[i] = way.start / LIMB_BITS == i ? 1u << way.start % LIMB_BITS : 0;
    }
    const uint inverse = negative_inverse(f[0]);
    for (uint i = 0; i < way.squarings; i++, way.bits <<= 1) square(x, way.bits >> 31, f, inverse);
    int borrow = 0;
    EACH_LIMB(i) borrow = (int)(x[i] - f[i] + borrow) >> 31;
    return x[0] + (x[1] << LIMB_BITS) - (borrow ? 0 : (uint)number.low);
}
