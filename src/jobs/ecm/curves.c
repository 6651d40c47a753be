#include "jobs/ecm/curves.h"

#include "base/host.h"

/* Prime95 draws from the same range, which a double holds exactly. */
uint64_t sigma_random(void) { return LEAST_SIGMA + host_random() % ((1ULL << 53) - LEAST_SIGMA); }

/* Products keep their sign, so that short numbers stay short. */
static void times(mpz_t product, const mpz_t a, const mpz_t b, modulus m) {
    mpz_mul(product, a, b);
    if (mpz_sizeinbase(product, 2) > m.exponent) residue_reduce(product, m);
}

/* sum = i a + j b */
static void mix(mpz_t sum, long i, const mpz_t a, long j, const mpz_t b) {
    AUTO_INTEGER(second);
    mpz_mul_si(second, b, j);
    mpz_mul_si(sum, a, i);
    mpz_add(sum, sum, second);
}

/* product = a^3 b */
static void cube_times(mpz_t product, const mpz_t a, const mpz_t b, modulus m) {
    AUTO_INTEGER(cube);
    times(cube, a, a, m);
    times(cube, cube, a, m);
    times(product, cube, b, m);
}

/* Brings x = X / x_under and y = Y / y_under to one denominator. */
static void join_point(const mpz_ptr *parts, const mpz_t x_under, const mpz_t y_under, modulus m) {
    times(parts[CURVE_X], parts[CURVE_X], y_under, m);
    times(parts[CURVE_Y], parts[CURVE_Y], x_under, m);
    times(parts[CURVE_Z], x_under, y_under, m);
}

/* With u = s^2 - 5 and v = 4 s:
 *
 *     a = (v - u)^3 (3 u + v)      x = u v / (2 (s^2 - 1) (s^2 - 25) (s^4 - 25))
 *     d = (v + u)^3 (v - 3 u)      y = (u^3 - v^3) / (u^3 + v^3)
 *
 * In u, the denominator of x is 2 (u + 4) (u - 20) u (u + 10), and one u cancels. */
static void suyama(uint64_t sigma, modulus m, const mpz_ptr *parts) {
    static const long ROOTS[] = {-4, 20, -10};
    AUTO_INTEGER(u);
    AUTO_INTEGER(v);
    AUTO_INTEGER(first);
    AUTO_INTEGER(second);
    AUTO_INTEGER(x_under);
    mpz_mul(u, MPZ_OF(sigma), MPZ_OF(sigma));
    mpz_sub_ui(u, u, 5);
    mpz_mul_ui(v, MPZ_OF(sigma), 4);
    for (long sign = -1; sign <= 1; sign += 2) {
        mix(first, 1, v, sign, u);
        mix(second, 1, v, -3 * sign, u);
        cube_times(parts[sign < 0 ? CURVE_A : CURVE_D], first, second, m);
    }
    mpz_set(parts[CURVE_X], v);
    mpz_set_ui(x_under, 2);
    for (size_t i = 0; i < COUNT_OF(ROOTS); i++) {
        mix(first, 1, u, -ROOTS[i], MPZ_OF(1));
        times(x_under, x_under, first, m);
    }
    mpz_pow_ui(u, u, 3);
    mpz_pow_ui(v, v, 3);
    mpz_sub(parts[CURVE_Y], u, v);
    mpz_add(second, u, v);
    join_point(parts, x_under, second, m);
}

/* A point (s / w, t / w) of T^2 = S^3 - 8 S - 32. */
typedef struct {
    mpz_t s, t, w;
} seed_point;

/* Goes on to the negative of the third point on the line through this one whose slope is
 * rise / run. `others` is w times the sum of the first two points' S. */
static void follow_line(seed_point *p, const mpz_t rise, const mpz_t run, const mpz_t others,
                        modulus m) {
    AUTO_INTEGER(square);
    AUTO_INTEGER(s);
    AUTO_INTEGER(term);
    times(square, run, run, m);
    times(s, rise, rise, m); /* the new S, times w run^2 */
    times(s, s, p->w, m);
    times(term, others, square, m);
    mpz_sub(s, s, term);
    times(term, p->s, square, m);
    mpz_sub(term, term, s);
    times(term, term, rise, m);
    times(square, square, run, m);
    times(p->t, p->t, square, m);
    mpz_sub(p->t, term, p->t);
    times(p->s, s, run, m);
    times(p->w, p->w, square, m);
}

/* sigma times (12, 40) */
static void multiply_seed(seed_point *p, uint64_t sigma, modulus m) {
    AUTO_INTEGER(rise);
    AUTO_INTEGER(run);
    AUTO_INTEGER(others);
    mpz_set_ui(p->s, 12);
    mpz_set_ui(p->t, 40);
    mpz_set_ui(p->w, 1);
    for (int bit = 62 - __builtin_clzll(sigma); bit >= 0; bit--) {
        times(rise, p->s, p->s, m); /* the tangent's slope is (3 S^2 - 8) / 2 T */
        times(run, p->w, p->w, m);
        mix(rise, 3, rise, -8, run);
        times(run, p->t, p->w, m);
        mpz_mul_2exp(run, run, 1);
        mpz_mul_2exp(others, p->s, 1);
        follow_line(p, rise, run, others, m);
        if (!(sigma >> bit & 1)) continue;
        mix(rise, 1, p->t, -40, p->w);
        mix(run, 1, p->s, -12, p->w);
        mix(others, 1, p->s, 12, p->w);
        follow_line(p, rise, run, others, m);
    }
}

/* over / under = (T^2 + 50 T - 2 S^3 + 27 S^2 - 104) / (T + 3 S - 2), but for a factor w. The
 * curve's equation turns the numerator into -T^2 + 50 T + 27 S^2 - 16 S - 168. */
static void y_fraction(const seed_point *p, mpz_t over, mpz_t under, modulus m) {
    AUTO_INTEGER(term);
    mix(over, 50, p->w, -1, p->t);
    times(over, over, p->t, m);
    mix(term, 27, p->s, -16, p->w);
    times(term, term, p->s, m);
    mpz_add(over, over, term);
    times(term, p->w, p->w, m);
    mix(over, 1, over, -168, term);
    mix(under, 1, p->t, 3, p->s);
    mix(under, 1, under, -2, p->w);
}

/* With g = (S - 9) / (S + T + 16) and c = 4 g (4 g + 1) / (8 g^2 - 1) - 1, the curve has a = 1 and
 *
 *     d = (2 c^2 - 1) / c^4        x = c (2 c - 1) / (3 c - 2)
 *                                  y = c y_fraction / (S + T + 16).
 *
 * Let c = n / k. Dividing x by n^2 multiplies a and d by n^4, and leaves them whole. */
static void atkin_morain(uint64_t sigma, modulus m, const mpz_ptr *parts) {
    seed_point p;
    mpz_t g_over, g_under, n, k, term, x_under, y_under;
    mpz_inits(p.s, p.t, p.w, g_over, g_under, n, k, term, x_under, y_under, NULL);
    multiply_seed(&p, sigma, m);
    mix(g_over, 1, p.s, -9, p.w);
    mix(g_under, 1, p.s, 16, p.w);
    mpz_add(g_under, g_under, p.t);
    times(k, g_over, g_over, m);
    times(term, g_under, g_under, m);
    mix(k, 8, k, -1, term);
    mix(n, 4, g_over, 1, g_under);
    times(n, n, g_over, m);
    mix(n, 4, n, -1, k);

    times(parts[CURVE_A], n, n, m);
    times(term, k, k, m);
    mix(parts[CURVE_D], 2, parts[CURVE_A], -1, term);
    times(parts[CURVE_D], parts[CURVE_D], term, m);
    times(parts[CURVE_A], parts[CURVE_A], parts[CURVE_A], m);

    mix(parts[CURVE_X], 2, n, -1, k);
    mix(x_under, 3, n, -2, k);
    times(x_under, x_under, n, m);
    times(x_under, x_under, k, m);
    y_fraction(&p, parts[CURVE_Y], y_under, m);
    times(parts[CURVE_Y], parts[CURVE_Y], n, m);
    times(y_under, y_under, g_under, m);
    times(y_under, y_under, k, m);
    join_point(parts, x_under, y_under, m);
    mpz_clears(p.s, p.t, p.w, g_over, g_under, n, k, term, x_under, y_under, NULL);
}

void curve_of_sigma(curve_family family, uint64_t sigma, modulus m, const mpz_ptr *parts) {
    (family == SUYAMA ? suyama : atkin_morain)(sigma, m, parts);
    for (size_t i = 0; i < CURVE_PARTS; i++) residue_reduce(parts[i], m);
}
