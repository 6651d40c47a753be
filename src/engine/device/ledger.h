/* The host's side of the exact check: what each value's sum must be, from what was asked for.
 *
 * Every register and stored spectrum has an account. Each operation is entered here before it is
 * launched, and waits until the device's sums for it arrive. The ledger knows nothing of launches
 * or of the kernels' arguments, so a true product that nobody asked for fails like a wrong one.
 *
 * A NULL ledger checks nothing. */
#pragma once

#include "engine/device/sum_log.h"
#include "engine/device/words.h"
#include "engine/factoring.h"

typedef struct ledger ledger;

ledger *ledger_open(word_layout layout, uint32_t slots);
void ledger_close(ledger *l);

/* The operations of engine.h and factoring.h. `sum` is as words_sum gives it. */
void ledger_load(ledger *l, unsigned reg, small_residue sum);
void ledger_copy(ledger *l, unsigned reg, unsigned from);
void ledger_square(ledger *l, unsigned reg, uint32_t times);
void ledger_square_minus_two(ledger *l, unsigned reg, uint32_t times, uint32_t shift);
void ledger_square_and_triple(ledger *l, unsigned reg, uint32_t times, const mpz_t bits);
void ledger_multiply(ledger *l, unsigned reg, unsigned factor);
void ledger_store(ledger *l, uint32_t slot, unsigned reg);
void ledger_multiply_by_stored(ledger *l, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept);
void ledger_convolve(ledger *l, const convolution *c);
void ledger_recall(ledger *l, unsigned reg, uint32_t output);

typedef struct {
    uint64_t mismatch; /* 0, or a fingerprint of the first since the balance before */
    small_residue sum; /* that the register must have */
} balance;

/* Fills in `result` once all that was entered before is settled. */
void ledger_balance(ledger *l, unsigned reg, balance *result);

sum_reader ledger_as_reader(ledger *l);
