#include "trial/candidates.h"

#include "factoring/primes.h"

enum { FIRST_SIEVE_PRIME = 13 }; /* the classes rule out the lesser ones */

/* 2 is a square modulo a factor, since p is odd. So the factor is 1 or 7 modulo 8. */
static bool can_hold_factor(uint32_t p, uint64_t class) {
    const uint64_t f = 2 * class * p + 1;
    return (f % 8 == 1 || f % 8 == 7) && f % 3 && f % 5 && f % 7 && f % 11;
}

/* By Euclid's method, for a prime q that does not divide a. */
static uint32_t negative_inverse(uint32_t a, uint32_t q) {
    int32_t times_q = 0, times_a = -1;
    for (uint32_t b = q; a > 1;) {
        const uint32_t rest = b % a;
        const int32_t next = times_q - (int32_t)(b / a) * times_a;
        b = a;
        a = rest;
        times_q = times_a;
        times_a = next;
    }
    return (uint32_t)(times_a < 0 ? times_a + (int32_t)q : times_a);
}

static uint64_t step_of(uint32_t p) { return 2ULL * p * CLASS_PERIOD; }

void candidates_open(candidates *all, uint32_t p, uint32_t sieve_bound) {
    *all = (candidates){.p = p};
    for (uint32_t class = 0; class < CLASS_PERIOD; class ++) {
        if (can_hold_factor(p, class)) all->classes[all->class_count++] = class;
    }
    auto_prime_walk walk = primes_between(FIRST_SIEVE_PRIME, sieve_bound);
    for (uint32_t q = 0; (q = (uint32_t)primes_next(&walk));) {
        if (q % p <= 1) continue;
        all->primes = grow(all->primes, all->prime_count, sizeof *all->primes);
        all->primes[all->prime_count++] =
            (sieve_prime){q, negative_inverse((uint32_t)(step_of(p) % q), q)};
    }
}

void candidates_close(candidates *all) { free(all->primes); }

uint32_t primes_below(const candidates *all, uint64_t bound) {
    uint32_t count = 0;
    for (uint32_t leap = MOST_SIEVE_BOUND; leap > 0; leap /= 2) {
        if (count + leap <= all->prime_count && all->primes[count + leap - 1].q < bound)
            count += leap;
    }
    return count;
}

void candidate_of(mpz_t f, uint32_t p, const mpz_t k) {
    mpz_mul(f, k, MPZ_OF(2ULL * p));
    mpz_add_ui(f, f, 1);
}

void first_k_above(mpz_t k, uint32_t p, uint32_t bits) {
    mpz_set_ui(k, 0);
    mpz_setbit(k, bits);
    mpz_cdiv_q(k, k, MPZ_OF(2ULL * p));
}

uint32_t level_of(uint32_t p, const mpz_t k) {
    AUTO_INTEGER(f);
    candidate_of(f, p, k);
    return (uint32_t)mpz_sizeinbase(f, 2) - 1;
}

/* The level up to b bits has 2^(b - 2) / p values of k, and earns c 2^(b - 48) 1680 / p. */
double daily_credit(uint32_t level, double k_a_second) {
    const double c = level >= 64 ? 0.016968 : level >= 62 ? 0.017832 : 0.01116;
    return c * 0x1p-46 * 1680 * k_a_second * 24 * 3600;
}

/* How many k below `end` are in the classes. */
static uint64_t count_below(const candidates *all, uint64_t end) {
    uint64_t count = end / CLASS_PERIOD * all->class_count;
    for (uint32_t i = 0; i < all->class_count; i++) count += all->classes[i] < end % CLASS_PERIOD;
    return count;
}

uint64_t stretch_size(const candidates *all, const stretch *s) {
    const uint64_t first_class = mpz_fdiv_ui(s->first_k, CLASS_PERIOD);
    return count_below(all, first_class + s->span) - count_below(all, first_class);
}

window_finder windows_of(const candidates *all, const stretch *s) {
    return (window_finder){all, s, (uint32_t)mpz_fdiv_ui(s->first_k, CLASS_PERIOD),
                           2 * all->p * (uint32_t)residue_low_bits(s->first_k) + 1};
}

window window_numbered(const window_finder *finder, uint32_t number) {
    const candidates *all = finder->all;
    const stretch *s = finder->stretch;
    const uint32_t offset =
        (all->classes[number % all->class_count] + CLASS_PERIOD - finder->first_class) %
        CLASS_PERIOD;
    const uint64_t k = (uint64_t)(number / all->class_count) * s->lines * CLASS_PERIOD + offset;
    const uint32_t length =
        k < s->span ? (uint32_t)SMALLER(DIVIDE_UP(s->span - k, CLASS_PERIOD), s->lines) : 0;
    return (window){k, length,
                    s->challenge + length + finder->first_f_bits + 2 * all->p * (uint32_t)k};
}

void window_candidate(mpz_t f, const candidates *all, const stretch *s, window w, uint32_t index) {
    mpz_add(f, s->first_k, MPZ_OF(w.k + (uint64_t)index * CLASS_PERIOD));
    candidate_of(f, all->p, f);
}

/* Half of f + 1 is the inverse of 2. */
static uint32_t digest_using(mpz_t power, const mpz_t f, uint32_t p, digest_form form) {
    if (form == INVERSE_POWER) {
        mpz_cdiv_q_2exp(power, f, 1);
        mpz_powm_ui(power, power, p, f);
        return (uint32_t)residue_low_bits(power);
    }
    mpz_powm_ui(power, MPZ_OF(2), p, f);
    const uint32_t low = (uint32_t)residue_low_bits(power);
    mpz_mul_2exp(power, power, 1);
    return mpz_cmp(power, f) > 0 ? low - (uint32_t)residue_low_bits(f) : low;
}

uint32_t digest_of(const mpz_t f, uint32_t p, digest_form form) {
    AUTO_INTEGER(power);
    return digest_using(power, f, p, form);
}

/* The device has the same table of reciprocals. So each prime is first seen to divide the candidate
 * at which it begins, and is otherwise passed over. */
static void strike(bool *is_struck, const candidates *all, const stretch *s, window w,
                   const mpz_t first) {
    for (const sieve_prime *prime = all->primes; prime < all->primes + s->prime_count; prime++) {
        const uint64_t remainder = mpz_fdiv_ui(first, prime->q);
        uint64_t index = remainder * prime->reciprocal % prime->q;
        if (index >= w.length || (remainder + index * step_of(all->p)) % prime->q != 0) continue;
        for (; index < w.length; index += prime->q) is_struck[index] = true;
    }
}

window_report window_by_definition(const candidates *all, const stretch *s, uint32_t number,
                                   digest_form form, stretch_report *hits) {
    const window_finder finder = windows_of(all, s);
    const window w = window_numbered(&finder, number);
    window_report found = {.seal = w.seal, .witness = NO_WITNESS};
    auto_free bool *is_struck = allocate(w.length + 1, sizeof *is_struck);
    AUTO_INTEGER(f);
    AUTO_INTEGER(power);
    window_candidate(f, all, s, w, 0);
    strike(is_struck, all, s, w, f);
    for (uint32_t index = 0; index < w.length; index++) {
        if (is_struck[index]) continue;
        window_candidate(f, all, s, w, index);
        found.witness = index;
        found.witness_digest = digest_using(power, f, all->p, form);
        found.count++;
        found.sum += found.witness_digest;
        found.hits += found.witness_digest == 1;
        if (hits && found.witness_digest == 1)
            hits->hits[hits->hit_count++ % MOST_HITS] = (trial_hit){number, index};
    }
    return found;
}
