// Complex arithmetic in floating point: x is the real part and y the imaginary part.

#if SINGLE_PRECISION
typedef float part;
typedef float2 part2;
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double part;
typedef double2 part2;
#define as_part as_double
#define PART "d" // the kind of register, in PTX
#endif

typedef part2 number;

INLINE number conjugate(number a) { return (number)(a.x, -a.y); }

INLINE number times_i(number a) { return (number)(-a.y, a.x); }

INLINE number swap_xy(number a) { return a.yx; }

INLINE number multiply(number a, number b) {
    return (number)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

INLINE number multiply_conjugate(number a, number b) { return multiply(a, conjugate(b)); }

// a * b + c
INLINE number multiply_add(number a, number b, number c) {
    return (number)(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

// a * cosine * (1 + i * tangent). In this form the scaling fuses into the additions that follow.
INLINE number turn(number a, part cosine, part tangent) {
    return cosine * (number)(fma(-tangent, a.y, a.x), fma(tangent, a.x, a.y));
}
