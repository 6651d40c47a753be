/* The tables from which the kernels build each word's weight (kernels/passes/band.cl), and its
 * factor in the exact check (kernels/passes/sums.cl). */
#pragma once

#include "engine/device/words.h"

size_t weight_table_count(word_layout layout, uint32_t first_radix);
void weight_table_fill(word_layout layout, uint32_t first_radix, part_pair *table);

size_t factor_table_count(word_layout layout);
void factor_table_fill(word_layout layout, int32_t *table);
void step_factors_fill(word_layout layout, uint32_t first_radix, uint64_t *steps);
