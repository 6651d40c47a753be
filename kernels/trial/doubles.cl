// Powers in double precision, with the integer units helping.
//
// With B = 2^split, a number is held as B (whole + part), where `whole` is a whole number and
// `part` lies from -1/2 to 1/2. A squaring reduces in two steps, so that each quotient fits a
// double:
//
//     y = whole (whole B + 2 part B) - q f          z = y B + (part B)^2 - r f
//
// The exact low half of a product costs three more operations in doubles. But a result's part is
// just its remainder modulo B, which integers give in one. The rest of the result is then known to
// be a whole number, so the doubles need only come within 1/2 of it. That makes 22 operations.
//
// It all holds for B^2 <= f < 2^49 B, where no whole number below reaches 2^51, and the errors
// before any rounding to one add up to less than 1/4.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define ROUNDER 0x1.8p52 // adding this to a number below 2^51 rounds it to an integer

// A part as an integer, in units of 2^-FRACTION_BITS. Products of these wrap round modulo 1.
#if WIDE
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

// `scale` times the part. Its bits are added to those of a double whose last bit has the same
// value.
INLINE double part_of(fraction bits, double scale) {
    const double frame = scale * (ROUNDER / (1UL << KEPT_BITS));
    return as_double(as_long(frame) + ((signed_fraction)bits >> (FRACTION_BITS - KEPT_BITS))) -
           frame;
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
    fraction bits; // of the part
} number;

// What stays the same for a candidate.
typedef struct {
    number f;
    double base, inverse;                              // B, and B / f
    double scaled_inverse;                             // B^2 / f
    double whole_over_base, part_over_base, half_part; // of f
    uint spare_bits;                                   // of a fraction, below 1 / B
} modulus;

// The part times B.
INLINE fraction remainder_in(fraction bits, modulus m) {
    return (signed_fraction)bits >> m.spare_bits;
}

// x = 2^doubles x^2, give or take some f.
INLINE number square(number x, uint doubles, modulus m) {
    const double whole = x.whole.value, top = whole * whole;
    const whole_number q = whole_from(fma(top, m.inverse, ROUNDER));
    const fraction y_bits = 2 * x.whole.low * x.bits - q.low * m.f.bits;
    const double half_y_part = part_of(y_bits, 0.5);
    const double exact_terms = fma(-q.value, m.f.whole.value, top) + fma(whole, whole, -top);
    const double half_the_rest = fma(-q.value, m.half_part, fma(whole, x.part, -half_y_part));
    const double y_whole = whole_from(fma(2, half_the_rest, exact_terms) + ROUNDER).value;

    const whole_number r = whole_from(fma(y_whole, m.scaled_inverse, ROUNDER));
    double z = fma(2, half_y_part, fma(-r.value, m.whole_over_base, y_whole)); // in units of B^2
    z = fma(-r.value, m.part_over_base, fma(x.part, x.part, z));
    x.bits = (remainder_in(x.bits, m) * x.bits - r.low * m.f.bits) << doubles;
    x.part = part_of(x.bits, 1);
    const double factor = as_double(as_long(m.base) + ((long)doubles << 52));
    x.whole = whole_from(fma(z, factor, -x.part) + ROUNDER);
    return x;
}

INLINE number number_of(candidate n, uint split) {
    const fraction bits = (fraction)n.low << (FRACTION_BITS - split);
    const long whole = bits_from(n, split) + ((signed_fraction)bits < 0);
    const number x = {whole_from(as_double(as_long(ROUNDER) + whole)), part_of(bits, 1), bits};
    return x;
}

// Of 2^p modulo f, from -f/2 to f/2.
INLINE uint power_digest(candidate f, chain way) {
    const double inverse_base = as_double((1023L - way.split) << 52);
    modulus m = {number_of(f, way.split), as_double((1023L + way.split) << 52)};
    m.inverse = 1 / (m.f.whole.value + m.f.part);
    m.scaled_inverse = m.inverse * m.base;
    m.whole_over_base = m.f.whole.value * inverse_base;
    m.part_over_base = m.f.part * inverse_base;
    m.half_part = m.f.part / 2;
    m.spare_bits = FRACTION_BITS - way.split;
    const candidate start = {way.start < 64 ? 1UL << way.start : 0,
                             way.start < 64 ? 0 : 1u << (way.start - 64)};
    number x = number_of(start, way.split);
    for (uint i = 0; i < way.squarings; i++, way.bits <<= 1) x = square(x, way.bits >> 31, m);
    const whole_number q = whole_from(fma(x.whole.value + x.part, m.inverse, ROUNDER));
    return ((ulong)x.whole.low << way.split) + remainder_in(x.bits, m) - q.low * f.low;
}
