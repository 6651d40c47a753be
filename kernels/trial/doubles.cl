// Powers in double precision, with the integer units helping.
//
// With B = 2^SPLIT, a number is held as B (whole + part), where `whole` is a whole number and
// `part` lies from -1/2 to 1/2. A squaring reduces in two steps, so that each quotient fits a
// double:
//
//     y = whole (whole B + 2 part B) - q f          z = y B + (part B)^2 - r f
//
// The exact low half of a product costs three more operations in doubles. But a result's part is
// just its remainder modulo B, which integers give in one. The rest of the result is then known to
// be a whole number, so the doubles need only come within 1/2 of it. That makes 22 operations.
//
// A result is below f + 2.5 B^2. So if f < 2^48 B and B^3 <= 2^47 f, no whole number here reaches
// 2^51, and the errors before any rounding to one add up to less than 1/2.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define ROUNDER 0x1.8p52 // adding this to a number below 2^51 rounds it to an integer

#define BASE ((double)(1UL << SPLIT))

// A part as an integer, in units of 2^-FRACTION_BITS. Products of these wrap round modulo 1.
#if SPLIT > 32
typedef ulong fraction;
typedef long signed_fraction;
#define FRACTION_BITS 64
#define KEPT_BITS 48 // no more of them are ever set
#else
typedef uint fraction;
typedef int signed_fraction;
#define FRACTION_BITS 32
#define KEPT_BITS 32
#endif

#define HALF ((fraction)1 << (FRACTION_BITS - 1))

// The last bits of this double's mantissa are worth what a fraction's are.
#define FRAME (ROUNDER / (1UL << KEPT_BITS))

// 2^scale (FRAME + the fraction), from the two halves of a double.
INLINE double framed(fraction bits, int scale) {
    const ulong kept = bits >> (FRACTION_BITS - KEPT_BITS);
    const uint frame = (1023 + 52 - KEPT_BITS + scale) << 20 | 1 << 19;
    return as_double((uint2)((uint)kept, frame | (uint)(kept >> 32)));
}

// A whole number, and its lowest bits for the integers' use.
typedef struct {
    double value;
    fraction low;
} whole_number;

// `shifted` has had ROUNDER added, which leaves the number in its lowest bits.
INLINE whole_number whole_from(double shifted) {
    const whole_number n = {shifted - ROUNDER, (fraction)as_ulong(shifted)};
    return n;
}

typedef struct {
    whole_number whole;
    double part;
    fraction raised; // the part plus 1/2
} number;

INLINE double part_of(fraction raised) { return framed(raised, 0) - (FRAME + 0.5); }

// The part times B.
INLINE fraction remainder_in(fraction raised) {
    return (signed_fraction)(raised - HALF) >> (FRACTION_BITS - SPLIT);
}

// What stays the same for a candidate f.
typedef struct {
    double whole, half_part, whole_over_base, part_over_base;
    double inverse, scaled_inverse; // B / f and B^2 / f
    fraction minus_part;
    uint low; // its lowest bits
} modulus;

// 2^doubles x^2, give or take some f. The 1/2 in `raised` drops out of a product with an even
// number, and of the square of a fraction that is all in use. y's part lies from 0 to 1.
INLINE number square(number x, uint doubles, modulus f) {
    const double whole = x.whole.value, top = whole * whole;
    const whole_number q = whole_from(fma(top, f.inverse, ROUNDER));
    const fraction y_bits = 2 * (x.whole.low * x.raised) + q.low * f.minus_part;
    const double half_y_part = framed(y_bits, -1) - FRAME / 2;
    const double exact_terms = fma(-q.value, f.whole, top) + fma(whole, whole, -top);
    const double half_the_rest = fma(-q.value, f.half_part, fma(whole, x.part, -half_y_part));
    const double y_whole = whole_from(fma(2, half_the_rest, exact_terms) + ROUNDER).value;

    const whole_number r = whole_from(fma(y_whole, f.scaled_inverse, ROUNDER));
    double z = fma(2, half_y_part, fma(-r.value, f.whole_over_base, y_whole)); // in units of B^2
    z = fma(-r.value, f.part_over_base, fma(x.part, x.part, z));
    const fraction squared =
        SPLIT == FRACTION_BITS ? x.raised * x.raised : remainder_in(x.raised) * (x.raised - HALF);
    x.raised = ((squared + r.low * f.minus_part) << doubles) + HALF;
    x.part = part_of(x.raised);
    x.whole = whole_from(fma(z, as_double((uint2)(0, (1023 + SPLIT + doubles) << 20)), -x.part) +
                         ROUNDER);
    return x;
}

INLINE number number_of(candidate n) {
    const candidate rounded = candidate_plus(n, 1UL << (SPLIT - 1), 0);
    const fraction raised = (fraction)rounded.low << (FRACTION_BITS - SPLIT);
    const number x = {whole_from(as_double(as_ulong(ROUNDER) + bits_from(rounded, SPLIT))),
                      part_of(raised), raised};
    return x;
}

INLINE number power_of_two(uint exponent) {
    const candidate n = {exponent < 64 ? 1UL << exponent : 0,
                         exponent < 64 ? 0 : 1u << (exponent - 64)};
    return number_of(n);
}

INLINE modulus modulus_of(candidate n) {
    const number own = number_of(n);
    const double whole = own.whole.value, inverse = 1 / (whole + own.part);
    const modulus f = {whole,   own.part / 2,   whole / BASE,      own.part / BASE,
                       inverse, inverse * BASE, HALF - own.raised, n.low};
    return f;
}

// Of x modulo f, from -f/2 to f/2.
INLINE uint digest_of(number x, modulus f) {
    const whole_number q = whole_from(fma(x.whole.value + x.part, f.inverse, ROUNDER));
    return ((ulong)x.whole.low << SPLIT) + remainder_in(x.raised) - q.low * f.low;
}
