#include "mersenne/proof/proof_file.h"

#include "base/digest.h"
#include "mersenne/exponent.h"
#include "mersenne/factors.h"
#include "mersenne/proof_spans.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_READ_POWER = 24, LEAST_HASH_BITS = 32 };

#define NO_NUMBER "it names no Mersenne number, and no 2^n + 1"

/* If the next line starts with `key`, takes the line and returns the rest of it. */
static char *take_line(char **text, const char *key) {
    char *end = strchr(*text, '\n');
    if (!end || !starts_with(*text, key)) return NULL;
    char *value = *text + strlen(key);
    *end = '\0';
    *text = end + 1;
    return value;
}

static bool take_exact_line(char **text, const char *line) {
    const char *rest = take_line(text, line);
    return rest && !*rest;
}

static bool read_number(const char *text, uint32_t least, uint32_t most, uint32_t *number) {
    uint64_t value = 0;
    if (!text || !parse_whole(text, &value) || value < least || value > most) return false;
    *number = (uint32_t)value;
    return true;
}

/* M9689/f1/f2, or with 2^p + 1 as in F20, (F21)/f1 and (2^10501+1)/3. */
static bool read_tested_number(proof_file *file, char *factors, failure *why) {
    char *number = strsep(&factors, "/");
    if (*number == '(' && number[strlen(number) - 1] == ')') {
        number[strlen(number) - 1] = '\0';
        number++;
    }
    number_form form = BARE_EXPONENT;
    if (!number_parse((exponent_rule){.takes_plus_one = true}, number, &form, &file->modulus, why))
        return false;
    if (form == BARE_EXPONENT || form == WAGSTAFF_FORM) return fail(why, NO_NUMBER);
    if (!factors) return true;
    snprintf(file->factors, sizeof file->factors, "%s", factors);
    replace_all(file->factors, '/', ',');
    return factors_check(file->factors, file->modulus, why);
}

static bool read_header(proof_file *file, char *text, failure *why) {
    const char *start = text;
    if (!take_exact_line(&text, "PRP PROOF")) return fail(why, "its first line is not 'PRP PROOF'");
    if (!take_exact_line(&text, "VERSION=2")) return fail(why, "only VERSION=2 is supported");
    if (!read_number(take_line(&text, "HASHSIZE="), LEAST_HASH_BITS, 64, &file->hash_bits))
        return fail(why, "HASHSIZE must be from %d to 64", LEAST_HASH_BITS);
    const char *power = take_line(&text, "POWER=");
    if (power && strchr(power, 'x')) return fail(why, "chained proofs are not supported");
    if (!read_number(power, 1, MAX_READ_POWER, &file->power))
        return fail(why, "POWER must be from 1 to %d", MAX_READ_POWER);
    const char *base = take_line(&text, "BASE=");
    if (!read_number(base ? base : "3", 2, UINT32_MAX, &file->base))
        return fail(why, "its BASE is not usable");

    char *number = take_line(&text, "NUMBER=");
    file->header_size = (size_t)(text - start);
    return number ? read_tested_number(file, number, why) : fail(why, NO_NUMBER);
}

/* A proof's values have no bit to spare for 2^p. */
static size_t value_size(modulus m) { return residue_size(mersenne_number(m.exponent)); }

bool proof_file_open(proof_file *file, const char *name, failure *why) {
    *file = (proof_file){.name = path_of("%s", name)};
    uint64_t found = 0;
    auto_bytes header = {0};
    if (!file_size(name, &found, why) || !file_read_part(name, 0, MAX_PROOF_HEADER, &header, why))
        return false;
    if (!read_header(file, (char *)header.data, why)) return false;

    const uint64_t size = file->header_size + (file->power + 1) * value_size(file->modulus);
    return found == size ||
           fail(why, "it has %" PRIu64 " bytes where its header needs %" PRIu64, found, size);
}

bool proof_file_read(const proof_file *file, uint32_t index, mpz_t value, failure *why) {
    const size_t size = value_size(file->modulus);
    auto_bytes data = {0};
    if (!file_read_part(file->name.text, file->header_size + index * size, size, &data, why))
        return false;
    /* The byte of 0 that ends `data` is the one that a residue may have besides. Zero would satisfy
     * every equation of the verifier. */
    const bool valid = data.size == size && residue_from_bytes(value, data.data, file->modulus) &&
                       mpz_sgn(value) != 0;
    return valid || fail_job(why, "its residue number %u is zero or too large", index + 1);
}

bool proof_file_write(const char *name, const char *staging, modulus m, uint32_t power,
                      const char *factors, const bytes *residues, label *md5, failure *why) {
    const label number = label_of(factors && m.is_plus_one ? "(%s)" : "%s", modulus_name(m).text);
    auto_free char *header =
        text_of("PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=%u\nNUMBER=%s%s%s\n", power, number.text,
                factors ? "/" : "", factors ? factors : "");
    replace_all(header, ',', '/');

    bytes_view parts[MAX_PROOF_POWER + 2] = {view_of(header)};
    for (uint32_t i = 0; i <= power; i++)
        parts[i + 1] = (bytes_view){residues[i].data, value_size(m)};
    uint8_t digest[MD5_BYTES];
    digest_md5(parts, power + 2, digest);
    *md5 = hex_text(digest, sizeof digest);

    return file_replace(name, staging, parts, power + 2, why);
}

uint64_t hash_chain_add(hash_chain *chain, const mpz_t value, modulus m) {
    auto_bytes data = residue_to_bytes(value, m);
    const bytes_view parts[] = {{chain->digest, chain->started ? sizeof chain->digest : 0},
                                {data.data, value_size(m)}};
    digest_sha3(parts, COUNT_OF(parts), chain->digest);
    chain->started = true;
    uint64_t first_bits = 0;
    memcpy(&first_bits, chain->digest, sizeof first_bits);
    return first_bits;
}
