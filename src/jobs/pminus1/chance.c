#include "jobs/pminus1/chance.h"

#include <math.h>
#include <stddef.h>

/* rho is below 10^-13 after 12. */
enum { POINTS_A_UNIT = 256, GREATEST_U = 12, POINTS = GREATEST_U * POINTS_A_UNIT + 1 };
enum { SIZE_STEPS = 240, PRIME_STEPS = 24 };

/* u rho(u) is the integral of rho from u - 1 to u, here by the trapezoid rule. */
static void tabulate_rho(double *table) {
    for (size_t i = 0; i < POINTS; i++) {
        table[i] = 1;
        if (i <= POINTS_A_UNIT) continue;
        double sum = table[i - POINTS_A_UNIT] / 2;
        for (size_t k = i - POINTS_A_UNIT + 1; k < i; k++) sum += table[k];
        table[i] = sum / ((double)i - 0.5);
    }
}

static double rho(double u) {
    static double table[POINTS];
    if (table[0] == 0) tabulate_rho(table);
    if (u < 0 || u >= GREATEST_U) return 0;
    double whole = 0;
    const double part = modf(u * POINTS_A_UNIT, &whole);
    return (1 - part) * table[(size_t)whole] + part * table[(size_t)whole + 1];
}

static double stage2_share(double u, double first_v, double last_v) {
    const double width = fmax(fmin(last_v, u) - first_v, 0) / PRIME_STEPS;
    double sum = 0;
    for (int i = 0; i < PRIME_STEPS; i++) {
        const double v = first_v + (i + 0.5) * width;
        sum += rho(u - v) / v * width;
    }
    return sum;
}

factor_chance chance_of_factor(uint32_t p, double bits, uint64_t b1, uint64_t above, uint64_t b2) {
    const double fixed_bits = log2(2.0 * p), b1_bits = log2((double)b1);
    const double first_v = log2((double)above) / b1_bits;
    const double last_v = b2 > b1 ? log2((double)b2) / b1_bits : 1;
    const double least = fmax(bits, fixed_bits),
                 most = fmin(fixed_bits + (GREATEST_U + last_v) * b1_bits, p / 2.0);
    const double width = fmax(most - least, 0) / SIZE_STEPS;
    double first = 0, second = 0; /* how many factors each stage may expect */
    for (int i = 0; i < SIZE_STEPS; i++) {
        const double size = least + (i + 0.5) * width, u = (size - fixed_bits) / b1_bits;
        first += rho(u) * width / size;
        second += stage2_share(u, first_v, last_v) * width / size;
    }
    return (factor_chance){-expm1(-first), -expm1(-first - second)};
}

/* A test costs about p^2, and one more bit of trial factoring 2^bits / p. */
double usual_factored_bits(uint32_t p) { return fmax(0, floor(77.5 + 3 * log2(p / 140e6))); }
