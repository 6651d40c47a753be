/* The grid of numbers that a stage 2 covers.
 *
 * A prime q is mD - j or mD + j for some step m, and some j that is prime to D. Each step
 * multiplies the accumulator by a number that is 0 modulo a factor if the order of stage 1's result
 * there divides any such q. */
#pragma once

#include "base/failure.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { METHOD_CHEAPER, METHOD_PAIRING, METHOD_POLYNOMIAL, METHODS } stage2_method;

const char *method_name(stage2_method method);
bool method_parse(const char *name, stage2_method *method, failure *why);

/* All but the batch decides what a saved accumulator holds. */
typedef struct {
    stage2_method method;
    uint64_t above, b2; /* the primes to cover */
    uint32_t d;
    uint32_t table; /* how many j it uses, from the least on */
    uint32_t batch; /* of a polynomial: the steps that one convolution makes */
} grid;

/* D is a small multiple of a primorial, since then few numbers are prime to it. */
enum { PRIMORIAL_COUNT = 6, MOST_MULTIPLE = 13, D_CHOICES = PRIMORIAL_COUNT * MOST_MULTIPLE };
uint32_t d_choice(size_t i);

bool is_prime_to(uint64_t n, uint32_t d);
uint32_t least_table(uint32_t d); /* the count of such j below D / 2 */
uint32_t greatest_prime_in(uint32_t d);

uint64_t grid_first_step(const grid *s);
uint64_t grid_steps(const grid *s);

/* Whether it has primes to cover, covers them all, and has few enough steps to count. */
bool grid_covers(const grid *s, uint64_t b1);

/* For pairing: about how many products it takes, and how far its table reaches. */
double grid_paired_products(const grid *s);
double grid_greatest_j(const grid *s);
