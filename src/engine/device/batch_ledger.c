#include "engine/device/batch_ledger.h"

#include <string.h>

typedef struct entry {
    formula formulas[MOST_FORMULAS]; /* a load has only the target of one */
    size_t count;
    small_residue *loaded;
    bool to_registers;
    struct entry *next;
} entry;

struct batch_ledger {
    uint32_t members, slots;
    check_field field;
    small_residue carry_factor;
    int32_t *accounts;   /* [slot][member], and then a row of zeros for NO_SLOT */
    entry *first, *last; /* of those that wait */
    int32_t *results;    /* of the first, which its formulas must not read */
    size_t settled;      /* of those */
    uint64_t mismatch;
};

batch_ledger *batch_ledger_open(word_layout layout, uint32_t members, uint32_t slots) {
    batch_ledger *l = allocate(1, sizeof *l);
    *l = (batch_ledger){.members = members,
                        .slots = slots,
                        .field = layout.field,
                        .carry_factor = carry_factor_of(layout.field),
                        .accounts = allocate((size_t)(slots + 1) * members, sizeof *l->accounts),
                        .results = allocate((size_t)MOST_FORMULAS * members, sizeof *l->results)};
    return l;
}

static void remove_first(batch_ledger *l) {
    entry *done = l->first;
    l->first = done->next;
    free(done->loaded);
    free(done);
}

void batch_ledger_close(batch_ledger *l) {
    while (l->first) remove_first(l);
    free(l->accounts);
    free(l->results);
    free(l);
}

static int32_t *accounts_of(const batch_ledger *l, uint32_t slot) {
    return l->accounts + (size_t)SMALLER(slot, l->slots) * l->members;
}

static void note_mismatch(batch_ledger *l, carry_sums found) {
    if (!l->mismatch) l->mismatch = (uint64_t)found.digits << 32 ^ (uint64_t)found.carries << 1 ^ 1;
}

/* The first entry's results for so many members from `first` on, all of one formula. At short
 * lengths the device gives 10^8 sums a second, so this loop is kept lean, and is
 * compiled apart for the usual prime. */
__attribute__((always_inline)) static inline void settle_members(batch_ledger *l, int64_t q,
                                                                 const formula *f, uint32_t first,
                                                                 size_t count,
                                                                 const carry_sums *sums) {
    const int32_t *left = accounts_of(l, f->left), *right = accounts_of(l, f->right);
    const int32_t *less = accounts_of(l, f->less), *other_left = accounts_of(l, f->other_left);
    const int32_t *other_right = accounts_of(l, f->other_right);
    const small_residue *loaded = l->first->loaded, carry_factor = l->carry_factor;
    const int64_t weight = f->doubles ? 2 : 1, sign = f->sign, has_digits = !l->first->to_registers;
    const int64_t offset = 4 * q * q; /* keeps each total above 0 */
    int32_t *results = l->results + l->settled;
    for (size_t i = 0, m = first; i < count; i++, m++) {
        const int64_t before = loaded ? loaded[m]
                                      : weight * left[m] * (right[m] - less[m]) +
                                            sign * other_left[m] * other_right[m];
        const int64_t carries = q == CHECK_PRIME ? sums[i].carries : sums[i].carries % q;
        const uint64_t total = (uint64_t)(offset + before + carry_factor * carries);
        const int64_t sum = (int64_t)(total % (uint64_t)q);
        results[i] = (int32_t)sum;
        if (sums[i].digits == NO_SUM ||
            (uint64_t)(offset + sums[i].digits - has_digits * sum) % (uint64_t)q != 0)
            note_mismatch(l, sums[i]);
    }
}

static void finish_first(batch_ledger *l) {
    for (size_t k = 0; k < l->first->count; k++)
        memcpy(accounts_of(l, l->first->formulas[k].to), l->results + k * l->members,
               l->members * sizeof *l->results);
    l->settled = 0;
    remove_first(l);
}

static void settle(void *ledger, const carry_sums *sums, size_t count) {
    batch_ledger *l = ledger;
    while (count > 0 && l->first) {
        const uint32_t member = (uint32_t)(l->settled % l->members);
        const size_t run = SMALLER(count, l->members - member);
        const formula *f = &l->first->formulas[l->settled / l->members];
        if (is_wide(l->field)) {
            settle_members(l, l->field.prime, f, member, run, sums);
        } else {
            settle_members(l, CHECK_PRIME, f, member, run, sums);
        }
        sums += run;
        count -= run;
        l->settled += run;
        if (l->settled == l->first->count * l->members) finish_first(l);
    }
    if (count > 0) note_mismatch(l, *sums);
}

sum_reader batch_ledger_as_reader(batch_ledger *l) { return (sum_reader){settle, l}; }

static entry *enter(batch_ledger *l, const formula *formulas, size_t count) {
    entry *e = allocate(1, sizeof *e);
    memcpy(e->formulas, formulas, count * sizeof *formulas);
    e->count = count;
    *(l->first ? &l->last->next : &l->first) = e;
    return l->last = e;
}

void batch_ledger_load(batch_ledger *l, uint32_t slot, small_residue *sums) {
    enter(l, &(formula){.to = slot}, 1)->loaded = sums;
    for (uint32_t m = 0; m < l->members; m++) {
        if (sums[m] == NO_SUM) note_mismatch(l, (carry_sums){NO_SUM, 0});
    }
}

void batch_ledger_compute(batch_ledger *l, const formula *formulas, size_t count,
                          bool to_registers) {
    enter(l, formulas, count)->to_registers = to_registers;
}

const uint64_t *batch_ledger_mismatch(const batch_ledger *l) { return &l->mismatch; }

small_residue batch_ledger_sum(const batch_ledger *l, uint32_t slot, uint32_t member) {
    return l->first ? NO_SUM : accounts_of(l, slot)[member];
}
