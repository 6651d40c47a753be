#include "factoring/export.h"

#include "base/lock.h"
#include "mersenne/exponent.h"

#include <inttypes.h>
#include <string.h>

static const uint64_t CHECKSUM_PRIME = 4294967291;

/* Returns the number's remainder, for the checksum. */
static uint64_t add_number(text_builder *out, const char *name, const mpz_t value) {
    auto_free char *digits = allocate(mpz_sizeinbase(value, 16) + 2, 1);
    text_add(out, "%s=0x%s; ", name, mpz_get_str(digits, 16, value));
    return mpz_fdiv_ui(value, CHECKSUM_PRIME);
}

static uint64_t add_cofactor(text_builder *out, const export_subject *subject) {
    const modulus m = subject->modulus;
    if (m.is_plus_one ? !is_fermat(m)
                      : !is_prime_exponent(m.exponent)) /* it has algebraic factors */
        return add_number(out, "N", subject->cofactor);
    auto_free char *divisors =
        text_of("%s%s", subject->known ? "/" : "", subject->known ? subject->known : "");
    replace_all(divisors, ',', '/');
    text_add(out, "N=(%s)%s; ", modulus_formula(m).text, divisors);
    return mpz_fdiv_ui(subject->cofactor, CHECKSUM_PRIME);
}

/* The checksum is the product of the line's numbers, which so far is `product`. With it, GMP-ECM
 * refuses a line that a kill has cut short. */
static void end_line(text_builder *out, const export_subject *subject, const mpz_t x,
                     uint64_t product) {
    text_add(out, "B1=%" PRIu64 "; ", subject->b1);
    product = product % CHECKSUM_PRIME * subject->b1 % CHECKSUM_PRIME;
    product = product * add_cofactor(out, subject) % CHECKSUM_PRIME;
    product = product * add_number(out, "X", x) % CHECKSUM_PRIME;
    text_add(out, "CHECKSUM=%" PRIu64 "; PROGRAM=cllucas " CLLUCAS_VERSION ";\n", product);
}

void export_power(text_builder *out, const export_subject *subject, const mpz_t x) {
    text_add(out, "METHOD=P-1; X0=0x3; ");
    end_line(out, subject, x, 1);
}

void export_suyama_curve(text_builder *out, const export_subject *subject, uint64_t sigma,
                         const mpz_t x) {
    text_add(out, "METHOD=ECM; PARAM=0; SIGMA=%" PRIu64 "; ", sigma);
    end_line(out, subject, x, sigma);
}

void export_curve(text_builder *out, const export_subject *subject, const mpz_t a, const mpz_t x) {
    text_add(out, "METHOD=ECM; PARAM=0; ");
    end_line(out, subject, x, add_number(out, "A", a));
}

bool export_append(const char *file, const char *lines, bool may_have, failure *why) {
    auto_lock lock = {0};
    auto_bytes earlier = {0};
    if (!*lines) return true;
    auto_free char *text = text_of("%.*s", (int)strlen(lines) - 1, lines);
    const bool is_added =
        shared_lock_wait(&lock, file, why) &&
        (!may_have || file_is_missing(file) || file_read(file, SIZE_MAX - 1, &earlier, why)) &&
        ((earlier.data && strstr((const char *)earlier.data, lines)) ||
         file_append_line(file, text, why));
    return is_added || fail_again(why, "%s; check --export", why->text);
}
