/* How a length is cut into passes, and a pass into stages, to suit a device. */
#pragma once

#include "kernels/library/pass.h"

#include <stdbool.h>

enum { MAX_PASSES = 6 };

typedef struct {
    int number_bytes;
    int local_bytes, max_threads; /* for one group */
} tile_limits;

bool is_fast_length(int length);
int fast_length_at_least(int length); /* among those with the smallest factors */

/* Fills in the lengths of the fewest passes that make up a fast length, and returns their count,
 * or 0 if the limits allow none. */
int split_into_passes(int length, int inner_count, tile_limits limits, int lengths[MAX_PASSES]);

/* Chooses the radices and the tile of a pass whose lengths are set. */
void shape_pass(pass *p, tile_limits limits);
int pass_tile_size(const pass *p); /* in numbers */
int pass_groups(const pass *p);
