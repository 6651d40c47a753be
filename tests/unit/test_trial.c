/* Trial factoring's searches, in each arithmetic. Every search also has its own audits. */
#include "support.h"

#include "engine/batch.h"
#include "trial/search.h"

static const engine_kind KINDS[] = {ENGINE_GMP, ENGINE_FFT, ENGINE_NTT};

/* Leaves the search settled. */
static size_t count_finds(search *s, const mpz_t first, const mpz_t end, const mpz_t f) {
    failure why;
    const factor_list *found = search_divisors(s);
    const size_t before = found->count;
    search_aim(s, first, end);
    search_outcome outcome = SEARCH_GOES_ON;
    while (outcome == SEARCH_GOES_ON) outcome = search_advance(s, &why);
    assert_succeeds(outcome == SEARCH_SETTLED, why);
    assert_int_equal(mpz_cmp(search_searched(s), end), 0);
    size_t count = 0;
    for (size_t i = before; i < found->count; i++) count += mpz_cmp(found->factors[i], f) == 0;
    return count;
}

static search *open_search(uint32_t p, uint32_t level, engine_kind kind) {
    failure why;
    search *s = search_open(p, level, &(engine_preferences){.kind = kind}, &why);
    assert_succeeds(s, why);
    assert_int_equal(search_about(s)->kind, kind);
    return s;
}

/* The factor is found as a range's first candidate and as its last, and not from just outside. */
static void find_at_the_edges(uint32_t p, const mpz_t f, engine_kind kind) {
    enum { K, AFTER, LOW, HIGH, BOUND, NUMBERS };
    auto_integers n = integers_new(NUMBERS);
    mpz_ptr k = n.of + K, after = n.of + AFTER, low = n.of + LOW, high = n.of + HIGH;
    mpz_fdiv_q(k, f, MPZ_OF(2ULL * p));
    mpz_add_ui(after, k, 1);
    const uint32_t level = level_of(p, k), reach = 20 * CLASS_PERIOD;
    first_k_above(n.of + BOUND, p, level);
    mpz_sub_ui(low, k, 1 + random_below(reach));
    if (mpz_cmp(low, n.of + BOUND) < 0) mpz_set(low, n.of + BOUND);
    first_k_above(n.of + BOUND, p, level + 1);
    mpz_add_ui(high, after, 1 + random_below(reach));
    if (mpz_cmp(high, n.of + BOUND) > 0) mpz_set(high, n.of + BOUND);
    auto_search *s = open_search(p, level, kind);
    assert_int_equal(count_finds(s, low, high, f), 1);
    assert_int_equal(count_finds(s, k, high, f), 1);
    assert_int_equal(count_finds(s, low, after, f), 1);
    assert_int_equal(count_finds(s, low, k, f), 0);
    assert_int_equal(count_finds(s, after, high, f), 0);
}

/* From the database of GIMPS. Among them are the first class and the last, and factors that are
 * very near either end of a level. */
static void known_factors_are_found(void **state) {
    static const struct {
        uint32_t p;
        const char *f;
    } KNOWN[] = {{140001073, "840006439"},
                 {999999191, "1999998383"},
                 {178955159, "4294923817"},
                 {178957307, "4294975369"},
                 {101129603, "1868875063441"},
                 {104423161, "1929531168959"},
                 {1039033, "103640622067271"},
                 {595149157, "18445489618149563569"},
                 {148705699, "18448500563523314279"},
                 {55068203, "298427651917591754167"},
                 {55068203, "379176692620495788247"},
                 {86664953, "4723393008499181950567"},
                 {101346577, "75535888624792729854439"},
                 {86064023, "75686343239871825063073"},
                 {18749131, "1208632977825002946083479"},
                 {86243501, "19488566173423371470788889"}};
    AUTO_INTEGER(f);
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        mpz_set_str(f, KNOWN[i].f, 10);
        for (size_t j = 0; j < COUNT_OF(KINDS); j++) find_at_the_edges(KNOWN[i].p, f, KINDS[j]);
    }
}

static bool is_prime(const mpz_t n) { return mpz_probab_prime_p(n, 25); }

/* Finds a p such that k is the first or the last of its level, and 2kp + 1 is a prime factor. */
static uint32_t plant(uint32_t level, bool is_last, mpz_t f) {
    AUTO_INTEGER(k);
    AUTO_INTEGER(power);
    for (;;) {
        const uint32_t p = (1u << (level - 8)) + random_below(15u << (level - 8));
        if (!is_prime(MPZ_OF(p))) continue;
        first_k_above(k, p, level + is_last);
        mpz_sub_ui(k, k, is_last);
        candidate_of(f, p, k);
        mpz_powm_ui(power, MPZ_OF(2), p, f);
        if (mpz_cmp_ui(power, 1) == 0 && is_prime(f)) return p;
    }
}

static void factors_at_both_ends_of_a_level_are_found_in_that_level_alone(void **state) {
    AUTO_INTEGER(f);
    AUTO_INTEGER(first);
    AUTO_INTEGER(end);
    for (int trial = 0; trial < share_of(12); trial++) {
        const uint32_t level = 24 + random_below(13), p = plant(level, trial % 2, f);
        assert_int_equal(mpz_sizeinbase(f, 2), level + 1);
        auto_search *s = open_search(p, level - 1, KINDS[trial % COUNT_OF(KINDS)]);
        for (uint32_t searched = level - 1; searched <= level + 1; searched++) {
            first_k_above(first, p, searched);
            first_k_above(end, p, searched + 1);
            assert_int_equal(count_finds(s, first, end, f), searched == level);
        }
    }
}

/* The audit at a search's end compares a window's powers with GMP's. A shape has the least to
 * spare at its last level's end. */
static void every_level_passes_its_audits_at_both_ends(void **state) {
    AUTO_INTEGER(first);
    AUTO_INTEGER(end);
    AUTO_INTEGER(p);
    for (size_t j = 1; j < COUNT_OF(KINDS); j++) {
        for (uint32_t level = 0; level < MOST_FACTOR_BITS;) {
            mpz_nextprime(p, MPZ_OF(100 + (random_bits() >> (33 + random_below(24)))));
            const uint32_t exponent = (uint32_t)mpz_get_ui(p);
            auto_search *s = open_search(exponent, level, KINDS[j]);
            for (; level <= search_about(s)->last_level; level++) {
                if (level < mpz_sizeinbase(p, 2) + 21) continue;
                first_k_above(first, exponent, level);
                mpz_add_ui(end, first, 200 * CLASS_PERIOD);
                count_finds(s, first, end, p);
                first_k_above(end, exponent, level + 1);
                mpz_sub_ui(first, end, 200 * CLASS_PERIOD);
                count_finds(s, first, end, p);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_factors_are_found),
        cmocka_unit_test(factors_at_both_ends_of_a_level_are_found_in_that_level_alone),
        cmocka_unit_test(every_level_passes_its_audits_at_both_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
