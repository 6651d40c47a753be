/* How a length is cut into passes, and a pass into stages, to suit a device. */
#pragma once

#include "kernels/library/pass.h"

#include <stdbool.h>

enum { MAX_PASSES = 6 };

typedef struct {
    int number_bytes;
    int local_bytes, max_threads; /* for one group */
} tile_limits;

bool is_fast_length(int length);      /* it can be done with butterflies alone */
int fast_length_at_least(int length); /* among those with the smallest factors */

/* Fills in the lengths of the fewest passes that make up a length, and returns their count. That
 * is 0 if the length has too large a prime factor, or if the limits allow none. */
int split_into_passes(int length, int inner_count, tile_limits limits, int lengths[MAX_PASSES]);

/* Whether a DCT-I of so many points is best done by sums alone, in one pass. */
bool suits_summed_dct(int points, int inner_count, tile_limits limits);

/* Chooses the radices and the tile of a pass whose lengths are set, and SUMS_OF_DCT if it is that.
 */
void shape_pass(pass *p, tile_limits limits);
bool is_summed(const pass *p, int stage);
int pass_terms(const pass *p);     /* in each of its sums */
int pass_blocks(const pass *p);    /* of sums, for one DFT or DCT */
int pass_tile_size(const pass *p); /* in numbers */
int pass_groups(const pass *p);
