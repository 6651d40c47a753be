#include "engine/device/ledger.h"

#include <string.h>

/* After the registers' accounts come these, and then the slots'. */
enum { FACTOR_ACCOUNT = ENGINE_REGISTERS, ZERO_ACCOUNT, FIRST_SLOT_ACCOUNT };

typedef enum {
    LOAD,     /* to = sum */
    COPY,     /* to = from */
    MULTIPLY, /* to = to (from - less) */
    CONVOLVE,
    BALANCE, /* of `to` */

    /* These wait for sums. */
    TO_SPECTRUM, /* `to` is carried, and its digits are summed */
    SQUARE,      /* the same, and then it is squared; so many times */
    TO_REGISTER, /* `to` is carried, but its digits are not summed */
} action;

typedef struct entry {
    action action;
    uint32_t to, from, less;
    small_residue sum;
    uint32_t times;
    bool triples;
    subtrahend minus_two; /* zeros subtract nothing */
    convolution lists;    /* in one allocation, from the taps on */
    balance *result;
    struct entry *next;
} entry;

struct ledger {
    uint32_t exponent, words;
    check_field field;
    small_residue carry_factor;
    small_residue *accounts;
    entry *first, *last; /* of those that wait */
    uint64_t mismatch;
};

static uint32_t account_of_slot(uint32_t slot) {
    return slot == NO_SLOT ? ZERO_ACCOUNT : FIRST_SLOT_ACCOUNT + slot;
}

ledger *ledger_open(word_layout layout, uint32_t slots) {
    ledger *l = allocate(1, sizeof *l);
    *l = (ledger){.exponent = layout.exponent,
                  .words = layout.words,
                  .field = layout.field,
                  .carry_factor = carry_factor_of(layout.field),
                  .accounts = allocate(FIRST_SLOT_ACCOUNT + slots, sizeof *l->accounts)};
    return l;
}

static void remove_first(ledger *l) {
    entry *done = l->first;
    l->first = done->next;
    free((void *)done->lists.taps);
    free(done);
}

void ledger_close(ledger *l) {
    if (!l) return;
    while (l->first) remove_first(l);
    free(l->accounts);
    free(l);
}

static void note_mismatch(ledger *l, small_residue expected, carry_sums found) {
    if (l->mismatch) return;
    l->mismatch =
        ((uint64_t)expected << 42 ^ (uint64_t)found.digits << 21 ^ (uint64_t)found.carries) << 1 |
        1;
}

static void convolve_accounts(check_field f, small_residue *slots, const convolution *c) {
    for (uint32_t k = 0; k < c->count; k++) {
        const uint32_t *middle = c->sequence + k + c->reach;
        int64_t sum = slots[c->taps[0]] * slots[*middle];
        for (uint32_t i = 1; i <= c->reach; i++)
            sum += remainder_by(f, slots[c->taps[i]] * (slots[middle[i]] + slots[*(middle - i)]));
        slots[c->outputs[k]] = in_field(f, sum);
    }
}

/* Does the entries at the front that need no sums. */
static void catch_up(ledger *l) {
    for (; l->first && l->first->action < TO_SPECTRUM; remove_first(l)) {
        const entry *e = l->first;
        small_residue *to = &l->accounts[e->to];
        switch (e->action) {
        case LOAD:
            if (e->sum == NO_SUM) note_mismatch(l, NO_SUM, (carry_sums){0});
            *to = in_field(l->field, e->sum);
            break;
        case COPY: *to = l->accounts[e->from]; break;
        case MULTIPLY:
            *to = in_field(l->field, *to * (l->accounts[e->from] - l->accounts[e->less]));
            break;
        case CONVOLVE:
            convolve_accounts(l->field, l->accounts + FIRST_SLOT_ACCOUNT, &e->lists);
            break;
        default: *e->result = (balance){l->mismatch, *to}; l->mismatch = 0;
        }
    }
}

static void settle_one(ledger *l, carry_sums next) {
    entry *e = l->first;
    if (!e) {
        note_mismatch(l, NO_SUM, next);
        return;
    }
    small_residue *sum = &l->accounts[e->to];
    *sum = in_field(l->field, *sum + l->carry_factor * next.carries);
    const small_residue expected = e->action == TO_REGISTER ? 0 : *sum;
    if (next.digits != expected) note_mismatch(l, expected, next);
    if (e->action == SQUARE) {
        *sum = in_field(l->field, (e->triples ? 3 : 1) * *sum * *sum -
                                      subtrahend_after_squaring(&e->minus_two));
        if (--e->times > 0) return;
    }
    remove_first(l);
    catch_up(l);
}

static void settle(void *own, const carry_sums *sums, size_t count) {
    ledger *l = own;
    for (size_t i = 0; i < count; i++) {
        const int64_t digits =
            sums[i].digits == NO_SUM ? NO_SUM : in_field(l->field, sums[i].digits);
        settle_one(l, (carry_sums){digits, in_field(l->field, sums[i].carries)});
    }
}

sum_reader ledger_as_reader(ledger *l) { return (sum_reader){settle, l}; }

static void enter(ledger *l, entry e) {
    if (!l) return;
    entry *kept = allocate(1, sizeof *kept);
    *kept = e;
    *(l->first ? &l->last->next : &l->first) = kept;
    l->last = kept;
    catch_up(l);
}

static void enter_on(ledger *l, action what, uint32_t account) {
    enter(l, (entry){.action = what, .to = account});
}

static void enter_copy(ledger *l, uint32_t to, uint32_t from) {
    enter(l, (entry){.action = COPY, .to = to, .from = from});
}

void ledger_load(ledger *l, unsigned reg, small_residue sum) {
    enter(l, (entry){.action = LOAD, .to = reg, .sum = sum});
}

void ledger_copy(ledger *l, unsigned reg, unsigned from) { enter_copy(l, reg, from); }

static void enter_run(ledger *l, unsigned reg, uint32_t times, subtrahend minus_two) {
    if (times == 0) return;
    enter(l, (entry){.action = SQUARE, .to = reg, .times = times, .minus_two = minus_two});
    enter_on(l, TO_REGISTER, reg);
}

void ledger_square(ledger *l, unsigned reg, uint32_t times) {
    enter_run(l, reg, times, (subtrahend){0});
}

void ledger_square_minus_two(ledger *l, unsigned reg, uint32_t times, uint32_t shift) {
    if (l) enter_run(l, reg, times, subtrahend_at(shift, l->exponent, l->words));
}

void ledger_square_and_triple(ledger *l, unsigned reg, uint32_t times, const mpz_t bits) {
    for (uint32_t i = times; l && i-- > 0;)
        enter(l, (entry){.action = SQUARE, .to = reg, .times = 1, .triples = mpz_tstbit(bits, i)});
    if (times > 0) enter_on(l, TO_REGISTER, reg);
}

void ledger_multiply(ledger *l, unsigned reg, unsigned factor) {
    enter_copy(l, FACTOR_ACCOUNT, factor);
    enter_on(l, TO_SPECTRUM, FACTOR_ACCOUNT);
    enter_on(l, TO_SPECTRUM, reg);
    enter(l, (entry){.action = MULTIPLY, .to = reg, .from = FACTOR_ACCOUNT, .less = ZERO_ACCOUNT});
    enter_on(l, TO_REGISTER, reg);
}

void ledger_store(ledger *l, uint32_t slot, unsigned reg) {
    enter_copy(l, account_of_slot(slot), reg);
    enter_on(l, TO_SPECTRUM, account_of_slot(slot));
}

void ledger_multiply_by_stored(ledger *l, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept) {
    enter_on(l, TO_SPECTRUM, reg);
    if (kept != NO_SLOT) enter_copy(l, account_of_slot(kept), reg);
    enter(l, (entry){.action = MULTIPLY,
                     .to = reg,
                     .from = account_of_slot(factor),
                     .less = account_of_slot(less)});
    enter_on(l, TO_REGISTER, reg);
}

void ledger_convolve(ledger *l, const convolution *c) {
    if (!l) return;
    const size_t taps = c->reach + 1, length = c->count + 2 * c->reach;
    uint32_t *kept = allocate(taps + length + c->count, sizeof *kept);
    memcpy(kept, c->taps, taps * sizeof *kept);
    memcpy(kept + taps, c->sequence, length * sizeof *kept);
    memcpy(kept + taps + length, c->outputs, c->count * sizeof *kept);
    enter(l, (entry){.action = CONVOLVE,
                     .lists = {kept, kept + taps, kept + taps + length, c->reach, c->count}});
}

void ledger_recall(ledger *l, unsigned reg, uint32_t output) {
    enter_copy(l, reg, account_of_slot(output));
    enter_on(l, TO_REGISTER, reg);
}

/* The result starts as a mismatch, which stands if the device never gives the sums for an earlier
 * entry. */
void ledger_balance(ledger *l, unsigned reg, balance *result) {
    *result = (balance){.mismatch = l != NULL};
    enter(l, (entry){.action = BALANCE, .to = reg, .result = result});
}
