// Powers by Montgomery's method, on limbs of 30 bits, whose products add up with no carries.
//
// With R = 2^(30 LIMBS), a squaring gives x^2 / R modulo f. So the powers of 2 fall, and the chain
// leads to 2^-p with no division at all; f is a factor if that is 1. A doubling goes into the
// squaring. As long as R >= 8 f, every x stays below 2 f with no correction.

#define LIMB_MASK ((1u << LIMB_BITS) - 1)
#define EACH_LIMB(i) _Pragma("unroll") for (int i = 0; i < LIMBS; i++)

typedef struct {
    uint limb[LIMBS];
} number;

typedef struct {
    uint limb[LIMBS], inverse; // -1 / f, modulo a limb
} modulus;

// In any other form, NVIDIA's assembler regroups a column's sum, and then needs additions for it.
INLINE ulong add_product(ulong sum, uint a, uint b) {
#if PTX_GENERATION
    __asm__("{.reg .u32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.u32 low, %1, %2, low;"
            "madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high};}"
            : "+l"(sum)
            : "r"(a), "r"(b));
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

// (2^doubles x^2 + q f) / R, column by column. Each limb of q is the one that clears its column.
INLINE number square(number x, uint doubles, modulus f) {
    uint q[LIMBS];
    number result;
    ulong sum = 0;
    _Pragma("unroll") for (int column = 0; column < 2 * LIMBS - 1; column++) {
        EACH_LIMB(i) {
            const int j = column - i;
            if (i <= j && j < LIMBS)
                sum = add_product(sum, x.limb[i] << (doubles + (i < j)), x.limb[j]);
            if (j > 0 && j < LIMBS) sum = add_product(sum, q[i], f.limb[j]);
        }
        if (column < LIMBS) {
            q[column] = (uint)sum * f.inverse & LIMB_MASK;
            sum = add_product(sum, q[column], f.limb[0]);
        } else {
            result.limb[column - LIMBS] = sum & LIMB_MASK;
        }
        sum >>= LIMB_BITS;
    }
    result.limb[LIMBS - 1] = sum;
    return result;
}

INLINE number power_of_two(uint exponent) {
    number x;
    EACH_LIMB(i) x.limb[i] = exponent / LIMB_BITS == i ? 1u << exponent % LIMB_BITS : 0;
    return x;
}

INLINE modulus modulus_of(candidate n) {
    modulus f;
    EACH_LIMB(i) f.limb[i] = bits_from(n, i * LIMB_BITS) & LIMB_MASK;
    f.inverse = negative_inverse(f.limb[0]);
    return f;
}

// Of x modulo f, from 0 to f - 1.
INLINE uint digest_of(number x, modulus f) {
    int borrow = 0;
    EACH_LIMB(i) borrow = (int)(x.limb[i] - f.limb[i] + borrow) >> 31;
    return x.limb[0] + (x.limb[1] << LIMB_BITS) -
           (borrow ? 0 : f.limb[0] + (f.limb[1] << LIMB_BITS));
}
