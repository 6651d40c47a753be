/* A residue as the words of a weighted transform.
 *
 * Word j of n starts at bit ceil(p j / n).   p = 37, n = 4:   word |  0  |   1   |   2   |   3   |
 *                                                             bits | 0-9 | 10-18 | 19-27 | 28-36 |
 *
 * A register (kernels/passes/registers.cl) is n signed digits, then the pending carries in 64 bits
 * each. The digits are in the matrix's order: word 0 is at position `first_word`, and the others
 * follow it, wrapping round at the end. Modulo 2^p + 1, they change sign at each of the matrix's
 * seams (kernels/passes/cells.cl).
 */
#pragma once

#include "engine/device/check_field.h"
#include "engine/plan/plan.h"

typedef struct {
    const arithmetic *numbers;
    uint32_t exponent, words;
    uint32_t height, bands;
    uint32_t first_word;
    bool is_negacyclic;
    check_field field;
} word_layout;

/* Sets the members of a plan that depend on the number. */
device_plan plan_for_modulus(device_plan plan, modulus m, bool checks_sums);

word_layout layout_of(const device_plan *plan, uint32_t exponent);
size_t layout_carry_bytes(word_layout layout);
size_t layout_register_bytes(word_layout layout);

void words_from_residue(word_layout layout, void *image, const mpz_t value);
void words_to_residue(word_layout layout, mpz_t value, const void *image);

/* `count` bits from `first_bit` on, wrapping round, but without the carry from the words below. */
void words_to_window(word_layout layout, mpz_t window, const void *image, uint32_t first_bit,
                     uint32_t count);

/* The sum that the exact check keeps for a register, or NO_SUM if its words do not make `value`. */
small_residue words_sum(word_layout layout, const void *image, const mpz_t value);

/* As in kernels/passes/adjustment.cl. */
typedef struct {
    uint32_t word, remainder, exponent, triplings;
} adjustment;

enum { MOST_TRIPLINGS = 32 };

adjustment minus_two_at(word_layout layout, uint32_t shift);
