/* The grid of numbers that a stage 2 covers, and the engine's registers and slots that both of its
 * methods use.
 *
 * A prime q is mD - j or mD + j for some step m, and some j that is prime to D. Each step
 * multiplies the accumulator by a number that is 0 modulo a factor if the order of x there divides
 * any such q. */
#pragma once

#include "base/failure.h"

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

/* The check product is one that a check can also find directly from x. */
enum {
    ACCUMULATOR,
    CHECK_PRODUCT,
    CHIRP_VALUE,
    CHIRP_RATIO,
    BASE,
    SPARE_A,
    SPARE_B,
    SPARE_C,
    STAGE2_REGISTERS
};

/* No operation expects anything of the scratch slots. The methods' tables follow. */
enum { SCRATCH_SLOTS = 5, CHIRP_SLOT = SCRATCH_SLOTS, FIRST_TABLE_SLOT };

bool is_prime_to(uint64_t n, uint32_t d);
uint32_t least_table(uint32_t d); /* the count of such j below D / 2 */
uint32_t greatest_prime_in(uint32_t d);

uint64_t grid_first_step(const grid *s);
uint64_t grid_steps(const grid *s);
uint32_t grid_slots(const grid *s);
uint32_t grid_terms(const grid *s); /* the most products in a sum */

/* Whether it covers its primes, and can be run. */
bool grid_is_sound(const grid *s, uint64_t b1);
