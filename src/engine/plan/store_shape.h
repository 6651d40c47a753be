/* The geometry of stored spectra and of their convolution (kernels/factoring/), for a plan. */
#pragma once

#include "engine/plan/plan.h"

enum { STORE_PIECES = 4 };

uint32_t store_pair_bins(const device_plan *plan);
uint32_t store_piece_pairs(const device_plan *plan);
uint64_t store_piece_bytes(const device_plan *plan, uint32_t slots);

/* What one slot takes with any plan of this length. */
uint64_t store_most_slot_bytes(const arithmetic *numbers, uint32_t words);

/* How many outputs a thread makes: as many as it has registers for. */
uint32_t convolution_run(const device_plan *plan, const plan_limits *limits);
