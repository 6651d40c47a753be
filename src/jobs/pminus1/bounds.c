#include "jobs/pminus1/bounds.h"

#include "factoring/primes.h"
#include "mersenne/factors.h"

#include <math.h>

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

factor_chance chance_of_factor(modulus m, double bits, uint64_t b1, uint64_t above, uint64_t b2) {
    const double fixed_bits = log2((double)factors_known_part(m)), b1_bits = log2((double)b1);
    const double first_v = log2((double)above) / b1_bits;
    const double last_v = b2 > b1 ? log2((double)b2) / b1_bits : 1;
    const double least = fmax(bits, fixed_bits),
                 most = fmin(fixed_bits + (GREATEST_U + last_v) * b1_bits, m.exponent / 2.0);
    const double width = fmax(most - least, 0) / SIZE_STEPS;
    double first = 0, second = 0; /* how many factors each stage may expect */
    for (int i = 0; i < SIZE_STEPS; i++) {
        const double size = least + (i + 0.5) * width, u = (size - fixed_bits) / b1_bits;
        first += rho(u) * width / size;
        second += stage2_share(u, first_v, last_v) * width / size;
    }
    return (factor_chance){-expm1(-first), -expm1(-first - second)};
}

/* How far GIMPS takes trial factoring before P-1. A test costs about p^2, and one more bit of trial
 * factoring 2^bits / p. */
static double usual_factored_bits(uint32_t p) { return fmax(0, floor(77.5 + 3 * log2(p / 140e6))); }

enum { ROUNDS = 3, LEAST_CHOSEN_B1 = 10, USUAL_EXPONENT_TO_B1 = 200 };

uint64_t bounds_stage2_above(const factoring_request *request, bounds chosen) {
    return LARGER(chosen.b1 + 1, request->b2_start) - 1;
}

bool bounds_have_stage2(const factoring_request *request, bounds chosen) {
    return chosen.b2 > bounds_stage2_above(request, chosen);
}

double bounds_factored_bits(const pminus1_input *input) {
    return input->factoring.factored_bits > 0 ? input->factoring.factored_bits
                                              : usual_factored_bits(input->modulus.exponent);
}

factor_chance bounds_chance(const pminus1_input *input, bounds chosen) {
    return chance_of_factor(input->modulus, bounds_factored_bits(input), chosen.b1,
                            bounds_stage2_above(&input->factoring, chosen), chosen.b2);
}

/* The best stage 2 takes about as long as its stage 1. */
uint32_t bounds_rough_squarings(uint32_t exponent, const factoring_request *request) {
    const uint64_t b1 = request->b1 ? request->b1 : DIVIDE_UP(exponent, USUAL_EXPONENT_TO_B1);
    return (uint32_t)(2 * EXPONENT_BITS_PER_B1 * (double)b1);
}

/* The gain hardly changes near the best bounds, so round numbers lose nothing. */
static uint64_t round_number_after(uint64_t n) {
    static const uint64_t STEPS[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    for (uint64_t scale = 1;; scale *= 10) {
        for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
            if (STEPS[i] * scale > n) return STEPS[i] * scale;
        }
    }
}

typedef struct {
    const pminus1_input *input;
    const budget *budget;
    uint64_t finished_b1;
    double worth; /* of a factor, in seconds */
    bounds best;
    double gain;
} search;

/* Returns false once the bounds cost more than a factor is worth, as all higher ones do. */
static bool consider(search *s, bounds tried) {
    const pminus1_input *input = s->input;
    const factor_chance chance = bounds_chance(input, tried);
    const double first = tried.b1 == s->finished_b1
                             ? 0
                             : EXPONENT_BITS_PER_B1 * (double)tried.b1 * s->budget->costs.squaring;
    const double second = bounds_have_stage2(&input->factoring, tried)
                              ? budget_best(s->budget, tried.b1,
                                            bounds_stage2_above(&input->factoring, tried), tried.b2)
                                    .seconds
                              : 0;
    const double gain = chance.both * s->worth - first - (1 - chance.stage1) * second;
    if (gain > s->gain) {
        s->best = tried;
        s->gain = gain;
    }
    return first + second < s->worth;
}

static void vary_b2(search *s, uint64_t b1) {
    if (s->input->factoring.b2) {
        consider(s, (bounds){b1, s->input->factoring.b2});
        return;
    }
    consider(s, (bounds){b1, NO_STAGE2});
    for (uint64_t b2 = round_number_after(b1); b2 <= MOST_B2 && consider(s, (bounds){b1, b2});)
        b2 = round_number_after(b2);
}

static void vary_b1(search *s, uint64_t b2) {
    const uint64_t given = s->input->factoring.b2;
    const double affordable = s->worth / (EXPONENT_BITS_PER_B1 * s->budget->costs.squaring);
    const uint64_t most = SMALLER(given > NO_STAGE2 ? given : MOST_B1,
                                  (uint64_t)fmin(MOST_B1, fmax(affordable, LEAST_CHOSEN_B1)));
    for (uint64_t b1 = LARGER(s->finished_b1, SMALLER(LEAST_CHOSEN_B1, most)); b1 <= most;
         b1 = round_number_after(b1))
        consider(s, (bounds){b1, b2});
}

bounds bounds_choose(const pminus1_input *input, const budget *b, uint64_t finished_b1,
                     double least_worth, double *gain) {
    const factoring_request *request = &input->factoring;
    const uint64_t usual = round_number_after(input->modulus.exponent / USUAL_EXPONENT_TO_B1);
    const uint64_t guess =
        LARGER(request->b2 > NO_STAGE2 ? SMALLER(usual, request->b2) : usual, finished_b1);
    const double tests = request->tests_saved > 0 ? request->tests_saved : 1;
    search s = {input,
                b,
                finished_b1,
                fmax(tests * input->modulus.exponent * b->costs.squaring, least_worth),
                {request->b1 ? request->b1 : guess, request->b2},
                -INFINITY};
    for (int round = 0; round < (request->b1 ? 1 : ROUNDS); round++) {
        vary_b2(&s, s.best.b1);
        if (!request->b1) vary_b1(&s, s.best.b2);
    }
    if (!request->b1 && finished_b1) vary_b2(&s, finished_b1);
    *gain = s.gain;
    return s.best;
}
