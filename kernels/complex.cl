// Complex arithmetic in double precision: x is the real part and y the imaginary part.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef double2 number;

INLINE number conjugate(number a) { return (number)(a.x, -a.y); }

INLINE number times_i(number a) { return (number)(-a.y, a.x); }

INLINE number multiply(number a, number b) {
    return (number)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

// a * b + c
INLINE number multiply_add(number a, number b, number c) {
    return (number)(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

// a * cosine * (1 + i * tangent). In this form the scaling fuses into the additions that follow.
INLINE number turn(number a, double cosine, double tangent) {
    return cosine * (number)(fma(-tangent, a.y, a.x), fma(tangent, a.x, a.y));
}
