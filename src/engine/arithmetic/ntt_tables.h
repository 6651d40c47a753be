/* The constants and tables that kernels/ntt/ needs, for numbers with any of their parts. */
#pragma once

#include "engine/arithmetic/arithmetic.h"

void ntt_write_source(const arithmetic *numbers, text_builder *out, source_shape shape);
void ntt_fill_twiddles(const arithmetic *numbers, void *table, const root_index *roots,
                       size_t count);
part_pair ntt_weight(uint32_t phase, uint32_t words, bool undoes_scaling);
part_pair ntt_word_sizes(uint32_t exponent, uint32_t words);
uint64_t ntt_step_factor(small_residue factor);
