// The prime q of the exact check is CHECK_PRIME, except modulo 2^p + 1. There it depends on the
// number and the length, and may have 30 bits (src/engine/device/check_field.c).
#define WIDE_SUMS (SUM_PRIME != CHECK_PRIME)

// x / 2^32 modulo q, of a size within q / 2 + |x| / 2^32 + 1 (Montgomery's method). The host makes
// up for the division. SUM_PRIME_INVERSE is modulo 2^32.
INLINE int reduce_sum(long x) {
    return (int)(x >> 32) - mul_hi((int)((uint)x * SUM_PRIME_INVERSE), (int)SUM_PRIME);
}
