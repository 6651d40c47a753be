/* The host's side of the exact check for a batch, on the principle of ledger.h. Every slot of every
 * member has an account. Each operation is entered here before it is launched. */
#pragma once

#include "engine/batch.h"
#include "engine/device/sum_log.h"
#include "engine/device/words.h"

typedef struct batch_ledger batch_ledger;

batch_ledger *batch_ledger_open(word_layout layout, uint32_t members, uint32_t slots);
void batch_ledger_close(batch_ledger *l);
sum_reader batch_ledger_as_reader(batch_ledger *l);

/* Takes over `sums`, which has what words_sum gives for each member. */
void batch_ledger_load(batch_ledger *l, uint32_t slot, small_residue *sums);

/* Results that go to registers have no sum of digits from the device. */
void batch_ledger_compute(batch_ledger *l, const formula *formulas, size_t count,
                          bool to_registers);

/* 0, or a fingerprint of the first wrong sum. Once set, it stays. */
const uint64_t *batch_ledger_mismatch(const batch_ledger *l);

/* Once all that was entered is settled: the sum that a slot must have, or NO_SUM before then. */
small_residue batch_ledger_sum(const batch_ledger *l, uint32_t slot, uint32_t member);
