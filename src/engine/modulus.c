#include "engine/modulus.h"

#include <string.h>

_Static_assert(GMP_NUMB_BITS == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "limbs are used as little-endian 64-bit words");

label modulus_formula(modulus m) {
    return label_of("2^%u%c1", m.exponent, m.is_plus_one ? '+' : '-');
}

label modulus_name(modulus m) {
    if (!m.is_plus_one) return label_of("M%u", m.exponent);
    return is_fermat(m) ? label_of("F%d", __builtin_ctz(m.exponent)) : modulus_formula(m);
}

label modulus_in_brackets(modulus m) {
    const label name = modulus_name(m);
    const int letters = !m.is_plus_one || is_fermat(m);
    return label_of("%.*s( %s )", letters, name.text, name.text + letters);
}

label modulus_key(modulus m) { return label_of("%u%s", m.exponent, m.is_plus_one ? "+1" : ""); }

path modulus_folder(modulus m) { return path_of(MODULUS_FOLDER_START "%s", modulus_key(m).text); }

modulus modulus_of_folder(const char *name) {
    const modulus m = {(uint32_t)strtoull(name + strlen(MODULUS_FOLDER_START), NULL, 10),
                       strchr(name, '+') != NULL};
    return m.exponent && strcmp(modulus_folder(m).text, name) == 0 ? m : (modulus){0};
}

void modulus_value(mpz_t value, modulus m) {
    mpz_set_ui(value, 0);
    mpz_setbit(value, m.exponent);
    integer_add(value, m.is_plus_one ? 1 : -1);
}

small_residue modulus_mod_q(modulus m) {
    return mod_q(small_power(2, m.exponent, CHECK_PRIME) + (m.is_plus_one ? 1 : -1));
}

static bool is_two_to_the_p(const mpz_t x, uint32_t p) {
    return mpz_sgn(x) > 0 && mpz_sizeinbase(x, 2) == p + 1 && mpz_scan1(x, 0) == p;
}

/* The bits from p on count as themselves, since 2^p = 1; or against the rest, if 2^p = -1. */
static small_residue reduce(mpz_t x, modulus m, bool wants_quotient) {
    const uint32_t p = m.exponent;
    int64_t quotient = 0;
    AUTO_INTEGER(high);
    while ((mpz_sgn(x) < 0 || mpz_sizeinbase(x, 2) > p) &&
           !(m.is_plus_one && is_two_to_the_p(x, p))) {
        mpz_fdiv_q_2exp(high, x, p);
        mpz_fdiv_r_2exp(x, x, p);
        (m.is_plus_one ? mpz_sub : mpz_add)(x, x, high);
        if (wants_quotient) quotient += integer_mod_q(high);
    }
    if (!m.is_plus_one && mpz_scan0(x, 0) == p) {
        mpz_set_ui(x, 0);
        quotient++;
    }
    return mod_q(quotient);
}

void residue_reduce(mpz_t x, modulus m) { reduce(x, m, false); }
small_residue residue_divide(mpz_t x, modulus m) { return reduce(x, m, true); }

void integer_add(mpz_t x, int64_t small) {
    if (small < 0) {
        mpz_sub(x, x, MPZ_OF(-(uint64_t)small));
    } else {
        mpz_add(x, x, MPZ_OF((uint64_t)small));
    }
}

void residue_add(mpz_t x, int64_t small, modulus m) {
    integer_add(x, small);
    residue_reduce(x, m);
}

/* x 2^bits = wrapped M + result */
bool residue_shift(mpz_t result, const mpz_t x, uint32_t bits, modulus m) {
    const uint32_t p = m.exponent;
    if (bits == 0) {
        mpz_set(result, x);
        return true;
    }
    const int64_t product = integer_mod_q(x) * root_of_two_power(1, bits);
    AUTO_INTEGER(wrapped);
    mpz_fdiv_q_2exp(wrapped, x, p - bits);
    mpz_fdiv_r_2exp(result, x, p - bits);
    mpz_mul_2exp(result, result, bits);
    mpz_add(result, result, wrapped);
    const int64_t multiple = integer_mod_q(wrapped) * modulus_mod_q(m);
    return mod_q(product - multiple) == integer_mod_q(result);
}

uint32_t shift_from_seed(uint64_t seed, modulus m) {
    return m.is_plus_one ? 0 : (uint32_t)(seed % m.exponent);
}

uint32_t shift_other_than(uint32_t shift, uint64_t seed, modulus m) {
    return shift_from_seed(shift + 1 + seed % (m.exponent - 1), m);
}

uint32_t shift_of_product(uint32_t a, uint32_t b, modulus m) {
    return (uint32_t)(((uint64_t)a + b) % m.exponent);
}

uint32_t shift_undoing(uint32_t shift, modulus m) { return shift ? m.exponent - shift : 0; }

uint32_t shift_after_squarings(uint32_t shift, uint32_t squarings, modulus m) {
    const uint32_t p = m.exponent;
    uint64_t result = shift;
    for (uint64_t power = 2; squarings; squarings /= 2, power = power * power % p) {
        if (squarings % 2) result = result * power % p;
    }
    return (uint32_t)result;
}

bool residue_equals(const mpz_t x, int64_t small, modulus m) {
    /* A negative number has ones in all its high bits; most residues can skip the arithmetic. */
    if (!m.is_plus_one && m.exponent > 128 && mpz_getlimbn(x, 1) != (small < 0 ? GMP_NUMB_MAX : 0))
        return false;
    AUTO_INTEGER(other);
    integer_add(other, small);
    residue_reduce(other, m);
    return mpz_cmp(x, other) == 0;
}

uint64_t residue_low_bits(const mpz_t x) { return mpz_getlimbn(x, 0); }

void residue_random(mpz_t x, modulus m, uint64_t seed) {
    gmp_randstate_t generator;
    gmp_randinit_mt(generator);
    gmp_randseed(generator, MPZ_OF(seed));
    mpz_urandomb(x, generator, m.exponent);
    residue_reduce(x, m);
    gmp_randclear(generator);
}

bytes residue_to_bytes(const mpz_t x, modulus m) {
    const bytes result = {allocate(residue_size(m) + 1, 1), residue_size(m)};
    memcpy(result.data, mpz_limbs_read(x), SMALLER(result.size, mpz_size(x) * sizeof(mp_limb_t)));
    return result;
}

bool residue_from_bytes(mpz_t x, const uint8_t *data, modulus m) {
    const mp_size_t count = (mp_size_t)DIVIDE_UP(residue_size(m), sizeof(mp_limb_t));
    mp_limb_t *limbs = mpz_limbs_write(x, count);
    limbs[count - 1] = 0;
    memcpy(limbs, data, residue_size(m));
    mpz_limbs_finish(x, count);
    const bool fits =
        mpz_sizeinbase(x, 2) <= m.exponent || (m.is_plus_one && is_two_to_the_p(x, m.exponent));
    residue_reduce(x, m);
    return fits;
}
