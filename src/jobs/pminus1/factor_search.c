#include "jobs/pminus1/factor_search.h"

#include "base/memory.h"
#include "base/task.h"
#include "engine/modulus.h"
#include "jobs/pminus1/split.h"
#include "mersenne/factors.h"

#include <stdlib.h>
#include <string.h>

struct factor_search {
    task *task;
    modulus modulus;
    uint64_t b1, b2;
    mpz_t value, known;
    bool is_sound;
    char found[2048]; /* the factors, between commas */
};

/* A factor that has no room is left out; it would have over a thousand digits. */
static void list_factor(factor_search *s, const mpz_t factor) {
    char *list = s->found;
    const size_t used = strlen(list), room = sizeof s->found - used;
    s->is_sound = s->is_sound && divides_mersenne(factor, s->modulus);
    if (mpz_sizeinbase(factor, 10) + 2 <= room)
        gmp_snprintf(list + used, room, "%s%Zd", used ? "," : "", factor);
}

static void compute(void *data) {
    factor_search *s = data;
    AUTO_INTEGER(cofactor);
    AUTO_INTEGER(common);
    modulus_value(cofactor, s->modulus);
    mpz_divexact(cofactor, cofactor, s->known);
    mpz_gcd(common, s->value, cofactor);
    s->is_sound = true;
    if (mpz_cmp_ui(common, 1) > 0) {
        factor_list parts = split_factor(common, s->modulus.exponent, s->b1, s->b2);
        /* All that was left of M is no news, unless it has come apart. */
        for (size_t i = 0; i < parts.count; i++) {
            if (mpz_cmp(parts.factors[i], cofactor) != 0) list_factor(s, parts.factors[i]);
        }
        factor_list_free(&parts);
    }
}

static void dispose(void *data) {
    factor_search *s = data;
    mpz_clears(s->value, s->known, NULL);
    free(s);
}

factor_search *search_start(const pminus1_input *input, const mpz_t value, unsigned less,
                            uint64_t b1, uint64_t b2) {
    factor_search *s = allocate(1, sizeof *s);
    *s = (factor_search){.modulus = input->modulus, .b1 = b1, .b2 = b2};
    mpz_init(s->value);
    mpz_sub_ui(s->value, value, less);
    mpz_init_set_ui(s->known, 1);
    if (input->factors) factors_multiply(input->factors, input->modulus, s->known);
    s->task = task_start(compute, s);
    return s;
}

bool search_is_done(const factor_search *search) { return task_is_done(search->task); }

const char *search_factors(const factor_search *search) { return search->found; }

bool search_check(const factor_search *search, failure *why) {
    if (!task_check(search->task, why)) return false;
    return search->is_sound || fail(why,
                                    "a gcd with %s came out as no factor of it; test this "
                                    "machine's processor and memory",
                                    modulus_name(search->modulus).text);
}

void search_discard(factor_search *search) {
    if (search) task_abandon(search->task, dispose);
}
