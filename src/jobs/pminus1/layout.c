#include "jobs/pminus1/layout.h"

#include "engine/factoring.h"

/* The polynomial has n + 1 coefficients, and a batch needs 2n more values than it has steps. */
uint32_t grid_slots(const grid *s) {
    return FIRST_TABLE_SLOT +
           (s->method == METHOD_PAIRING ? s->table : 3 * s->table + 1 + s->batch);
}

uint32_t grid_terms(const grid *s) { return s->method == METHOD_PAIRING ? 2 : 2 * s->table + 1; }

bool grid_is_sound(const grid *s, uint64_t b1) {
    if (s->table > MOST_SLOTS || grid_slots(s) > MOST_SLOTS || !grid_covers(s, b1)) return false;
    if (s->method == METHOD_PAIRING) return true;
    /* The first step reaches n values back, and x has no negative powers at hand. */
    return s->table == least_table(s->d) && s->batch > 0 && grid_first_step(s) >= s->table;
}
