/* The bounds of the two stages of P-1 and of ECM. */
#pragma once

#include "base/failure.h"

#include <stdint.h>

#define MOST_B1 UINT64_C(1000000000)
#define MOST_B2 UINT64_C(1000000000000)
enum { LEAST_B1 = 2, NO_STAGE2 = 1 /* as a B2 */ };

enum { USUAL_B2_TO_B1 = 100 }; /* as in Prime95, for a line whose B2 is 0 */

/* Each takes a whole number such as 1000000, 1e6 or 1M. A B2 of 0 stays 0. */
bool b1_parse(const char *text, uint64_t *b1, failure *why);
bool b2_parse(const char *text, uint64_t *b2, failure *why);

typedef struct {
    uint64_t b1, b2;
} bounds;
