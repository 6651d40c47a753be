#include "jobs/pminus1/bounds.h"

#include "base/memory.h"
#include "jobs/pminus1/primes.h"

#include <math.h>

enum { ROUNDS = 3, LEAST_CHOSEN_B1 = 10, USUAL_EXPONENT_TO_B1 = 200 };

bool b1_parse(const char *text, uint64_t *b1, failure *why) {
    return (parse_count(text, b1) && *b1 >= LEAST_B1 && *b1 <= MOST_B1) ||
           fail_input(
               why,
               "B1 must be a whole number from 2 to 1e9, such as 500000, 5e5 or 500K, not '%.40s'",
               text);
}

bool b2_parse(const char *text, uint64_t *b2, failure *why) {
    return (parse_count(text, b2) && *b2 <= MOST_B2) ||
           fail_input(
               why,
               "B2 must be a whole number up to 1e12, such as 30000000, 3e7 or 30M, not '%.40s'",
               text);
}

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
    return chance_of_factor(input->modulus.exponent, bounds_factored_bits(input), chosen.b1,
                            bounds_stage2_above(&input->factoring, chosen), chosen.b2);
}

/* The best stage 2 takes about as long as its stage 1. */
uint32_t bounds_rough_squarings(uint32_t exponent, const factoring_request *request) {
    const uint64_t b1 = request->b1 ? request->b1 : DIVIDE_UP(exponent, USUAL_EXPONENT_TO_B1);
    return (uint32_t)(2 * EXPONENT_BITS_PER_B1 * (double)b1);
}

/* The best gain is very flat, so round numbers lose nothing. */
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
