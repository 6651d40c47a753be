#include "factoring/partners.h"

#include "base/memory.h"
#include "factoring/primes.h"

/* Partners are sought within such a run of steps, so a stage can resume without going back. */
enum { SEGMENT_STEPS = 1024 };

void partners_open(partners *p, const grid *s) {
    *p = (partners){.grid = *s};
    p->entry_of_j =
        allocate((size_t)DIVIDE_UP(s->table, least_table(s->d)) * s->d / 2, sizeof *p->entry_of_j);
    for (uint32_t j = 1, entry = 0; entry < s->table; j += 2) {
        if (!is_prime_to(j, s->d)) continue;
        p->entry_of_j[j] = entry++;
        p->greatest_j = j;
    }
}

void partners_close(partners *p) {
    free(p->entry_of_j);
    free(p->is_taken);
}

/* The nearest step above q on whose other side a prime is waiting, which is then covered; or else
 * the nearest step of all. `waiting` begins at q, and `end` is the first number after it. */
static uint64_t step_for(const partners *p, uint64_t q, bool *waiting, uint64_t end) {
    const uint32_t d = p->grid.d;
    for (uint64_t j = d - q % d; j <= p->greatest_j && q + 2 * j < end; j += d) {
        if (!waiting[2 * j]) continue;
        waiting[2 * j] = false;
        return (q + j) / d;
    }
    return (q + d / 2) / d;
}

static void match_segment(partners *p) {
    const grid *s = &p->grid;
    const uint64_t first_step = grid_first_step(s) + (uint64_t)p->segment * SEGMENT_STEPS;
    const uint64_t first = p->segment ? first_step * s->d - s->d / 2 : s->above + 1;
    const uint64_t end = SMALLER((first_step + SEGMENT_STEPS) * s->d - s->d / 2, s->b2 + 1);
    auto_free bool *waiting = primes_sieve(first, end - first);
    free(p->is_taken);
    p->is_taken = allocate((size_t)SEGMENT_STEPS * s->table, sizeof *p->is_taken);
    for (uint64_t q = first; q < end; q++) {
        if (!waiting[q - first]) continue;
        const uint64_t m = step_for(p, q, waiting + (q - first), end), middle = m * s->d;
        p->is_taken[(m - first_step) * s->table +
                    p->entry_of_j[LARGER(q, middle) - SMALLER(q, middle)]] = true;
    }
}

const bool *partners_of_step(partners *p, uint32_t k) {
    if (!p->is_taken || p->segment != k / SEGMENT_STEPS) {
        p->segment = k / SEGMENT_STEPS;
        match_segment(p);
    }
    return p->is_taken + (size_t)(k % SEGMENT_STEPS) * p->grid.table;
}
