// DFTs of 2, 4, 8 and 16 numbers, from tight to loose. Up to 8 they need no multiplication: the
// eighth root of unity is (1 - i) / sqrt(2), and 1 / sqrt(2) is 2^30 modulo M61 and 2^15 modulo
// M31. The comments give ranges before `lift`, which leaves a whole unit to spare at each end.

INLINE void dft2(number *x) {
    const number sum = plus(x[0], x[1]);
    x[1] = lift(minus(x[0], x[1]), 2);
    x[0] = sum;
}

INLINE void dft4(number *x) {
    const number s0 = plus(x[0], x[2]), s1 = plus(x[1], x[3]);
    const number d0 = minus(x[0], x[2]), d1 = minus(x[1], x[3]);
    x[0] = plus(s0, s1);
    x[1] = lift(minus_i(d0, d1), 3); // -2 to 2, as are the next two
    x[2] = lift(minus(s0, s1), 3);
    x[3] = lift(plus_i(d0, d1), 3);
}

INLINE number over_root_two(number a) { return rotate_parts(a, 30, 15, M_SQRT1_2_F); }

INLINE void dft8(number *x) {
    number s[4], d[4];
    EACH(k, 4) {
        s[k] = plus(x[k], x[k + 4]);  // 0 to 2
        d[k] = minus(x[k], x[k + 4]); // -1 to 1
    }
    // Eight tight values could just overflow, so half of each sum is reduced on the way.
    const number a = plus(s[0], s[2]), b = tighten(plus(s[1], s[3]));
    const number c = minus(s[0], s[2]), e = tighten(lift(minus(s[1], s[3]), 3));
    x[0] = plus(a, b);
    x[4] = lift(minus(a, b), 2);   // -1 to 4
    x[2] = lift(minus_i(c, e), 4); // -3 to 3, as are all that follow
    x[6] = lift(plus_i(c, e), 4);

    const number t1 = over_root_two(lift(minus_i(d[1], d[1]), 3));
    const number t3 = over_root_two(lift(plus_i(d[3], d[3]), 3));
    const number f = minus_i(d[0], d[2]), g = minus(t1, t3);
    const number h = plus_i(d[0], d[2]), j = lift(plus(t1, t3), -1);
    x[1] = lift(plus(f, g), 4);
    x[5] = lift(minus(f, g), 4);
    x[3] = lift(minus_i(h, j), 4);
    x[7] = lift(plus_i(h, j), 4);
}

// x times the kth power of the root of order 16, for k = 0 to 4, 6 or 9. From a dft4 to tight.
INLINE number turn_sixteenths(number x, uint k) {
    const float2 root = (float2)(0.92387953f, -0.38268343f);
    const float2 estimate = k == 1 ? root : k == 3 ? -root.yx : -root;
    if (k % 2) return multiply(x, twiddle_of(SIXTEENTHS[k / 3], estimate));
    x = tighten(x);
    if (k == 0) return x;
    if (k == 4) return tighten(lift(minus_i(zero(), x), 2));
    return over_root_two(lift(k == 2 ? minus_i(x, x) : minus(zero(), plus_i(x, x)), 3));
}

#if NEGACYCLIC
// x times the kth power of the root of order 2 TWIST_DEPTH, for k < TWIST_DEPTH. It stays tight if
// it was.
INLINE number twisted(number x, uint k) {
    if (k == 0) return x;
    return 4 * k % TWIST_DEPTH == 0 ? turn_sixteenths(x, 8 * k / TWIST_DEPTH)
                                    : multiply(x, twiddle_of(TWISTS[k], TWIST_ESTIMATES[k]));
}

#define HAS_TWISTED_DFT8 (TWIST_DEPTH == 8)

// The twist and a DFT of 8 in one, which spares half of the eighth roots. With w the root of order
// 16, the even frequencies are a DFT of 4 on (x[j] - i x[j + 4]) w^j. With real and imaginary parts
// swapped, the same gives the odd ones, from the last down.
INLINE void twisted_dft8(number *x) {
    number y[2][4];
    EACH(is_odd, 2) {
        EACH(j, 4) {
            const number a = is_odd ? swap_xy(plus_i(x[j], x[j + 4])) : minus_i(x[j], x[j + 4]);
            y[is_odd][j] = j == 0   ? a                                     // -1 to 2
                           : j == 2 ? over_root_two(lift(minus_i(a, a), 4)) // -3 to 3
                                    : turn_sixteenths(lift(a, 2), j);
        }
        dft4(y[is_odd]); // -1 to 5 for the first, and 0 to 6 for the others
    }
    EACH(k, 4) {
        x[2 * k] = lift(y[0][k], k ? 1 : 2);
        x[7 - 2 * k] = lift(swap_xy(y[1][k]), k ? 1 : 2);
    }
}

// The same steps backwards.
INLINE void inverse_twisted_dft8(number *x) {
    number y[2][4];
    EACH(is_odd, 2) {
        number *z = y[is_odd];
        EACH(k, 4) z[k] = is_odd ? x[7 - 2 * k] : swap_xy(x[2 * k]);
        dft4(z);
        const number scaled = over_root_two(z[2]);
        EACH(j, 4) z[j] = j == 2 ? minus_i(scaled, scaled) : turn_sixteenths(z[j], j);
    }
    EACH(j, 4) {
        const number even = swap_xy(y[0][j]), odd = y[1][j]; // -1 to 2 for j = 2, or else tight
        x[j] = lift(plus(even, odd), j == 2 ? 3 : 0);
        x[j + 4] = lift(difference_times_i(even, odd), 4); // -3 to 3
    }
}
#endif

INLINE void dft16(number *x) {
    number y[4][4];
    EACH(j, 4) {
        number column[4];
        EACH(i, 4) column[i] = x[4 * i + j];
        dft4(column);
        EACH(k, 4) y[k][j] = turn_sixteenths(column[k], j * k);
    }
    EACH(k, 4) {
        dft4(y[k]);
        EACH(j, 4) x[k + 4 * j] = y[k][j];
    }
}

// Until `radix` is known the compiler carries every case along, so the largest is left out if it
// can be.
LONG_FUNCTION void dft(uint radix, number *x) {
    EACH(i, radix > 1 ? CHECKS_RANGES * radix : 0) expect_tight(x[i]);
    if (radix == 2) dft2(x);
    if (radix == 4) dft4(x);
    if (radix == 8) dft8(x);
#if RADIX_SET & 1 << 16
    if (radix == 16) dft16(x);
#endif
}
