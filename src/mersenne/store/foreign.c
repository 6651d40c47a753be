#include "mersenne/store/foreign.h"

#include "mersenne/gerbicz.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum {
    WORD_BYTES = 4,
    CUDALUCAS_TRAILER_WORDS = 10,
    CLLUCAS_HEADER_WORDS = 3,
    MAX_FILE_BYTES = 1 << 30
};

static size_t packed_bytes(uint32_t p) { return (size_t)DIVIDE_UP(p, 32) * WORD_BYTES; }

static uint32_t word_at(const uint8_t *data, size_t index) {
    uint32_t word = 0;
    memcpy(&word, data + index * WORD_BYTES, WORD_BYTES);
    return word;
}

bool foreign_list(foreign_test test, modulus m, listing *files, failure *why) {
    *files = (listing){0};
    const label folder = label_of("%s%u", test == FOREIGN_LL ? "ll-" : "", m.exponent);
    const label start = label_of("%u-", m.exponent),
                end = label_of(".%s", test == FOREIGN_LL ? "ll" : "prp");
    auto_listing saves = {0};
    if (!folder_list(folder.text, start.text, end.text, &saves, why)) return false;
    if (test == FOREIGN_LL) {
        listing_add_if_exists(files, path_of("c%u", m.exponent).text);
        listing_add_if_exists(files, path_of("t%u", m.exponent).text);
    }
    for (size_t i = saves.count; i-- > 0;) {
        /* No check of PRPLL's has passed on that one, and the others are at most minutes older. */
        if (!strstr(saves.names[i], "unverified"))
            listing_add_if_exists(files, path_of("%s/%s", folder.text, saves.names[i]).text);
    }
    return true;
}

/* CRC-32 with the high bit first, which zlib does not offer. */
static uint32_t cudalucas_crc(const uint8_t *data, size_t size) {
    uint32_t crc = 0;
    for (size_t i = 0; i < size; i++) {
        crc ^= (uint32_t)data[i] << 24;
        for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (-(crc >> 31) & 0x04C11DB7);
    }
    return crc;
}

/* The shifted value, then p, the length, the next iteration, the shift, the time ... and a CRC. */
static const char *read_cudalucas(bytes file, test_state *state) {
    const uint32_t p = state->modulus.exponent;
    const uint8_t *trailer = file.data + packed_bytes(p);
    if (word_at(trailer, CUDALUCAS_TRAILER_WORDS - 1) !=
        cudalucas_crc(file.data, file.size - WORD_BYTES))
        return "its checksum is wrong";
    if (word_at(trailer, 0) != p) return "it belongs to another exponent";
    state->iteration = word_at(trailer, 2) - 1;
    state->shift = word_at(trailer, 3);
    state->history.seconds = word_at(trailer, 4) * 32768e-6;
    if (state->shift >= p || !residue_from_bytes(state->residues[VALUE], file.data, state->modulus))
        return "it is damaged";
    const bool is_sound =
        residue_shift(state->residues[VALUE], state->residues[VALUE],
                      shift_undoing(state->shift, state->modulus), state->modulus);
    return is_sound ? NULL : "undoing its shift failed the exact check";
}

/* p, the length n, the next iteration, then n weighted digits as doubles. */
static const char *read_cllucas(bytes file, test_state *state) {
    const uint64_t p = state->modulus.exponent;
    const size_t header = (size_t)CLLUCAS_HEADER_WORDS * WORD_BYTES;
    const uint64_t n = file.size > header ? word_at(file.data, 1) : 0;
    if (n == 0 || file.size != header + n * sizeof(double) || n > p || p / n > 30)
        return "its size fits no known layout";
    if (word_at(file.data, 0) != p) return "it belongs to another exponent";
    state->iteration = word_at(file.data, 2) - 1;

    const mp_size_t limb_count = (mp_size_t)(p / GMP_NUMB_BITS + 2);
    mp_limb_t *limbs = mpz_limbs_write(state->residues[VALUE], limb_count);
    mpn_zero(limbs, limb_count);
    int64_t carry = 0;
    bool whole = true;
    for (uint64_t j = 0; j < n && whole; j++) {
        const uint64_t first_bit = DIVIDE_UP(p * j, n),
                       bits = DIVIDE_UP(p * (j + 1), n) - first_bit;
        double digit = 0;
        memcpy(&digit, file.data + header + j * sizeof digit, sizeof digit);
        digit /= exp2((double)(first_bit * n - p * j) / (double)n);
        whole = fabs(digit) < 0x1p50 && fabs(digit - rint(digit)) < 0.1;
        carry += whole ? llrint(digit) : 0;
        const uint64_t field = (uint64_t)carry & ((UINT64_C(1) << bits) - 1);
        carry >>= (int)bits;
        limbs[first_bit / 64] |= field << first_bit % 64;
        limbs[first_bit / 64 + 1] |= field >> 1 >> (63 - first_bit % 64);
    }
    mpz_limbs_finish(state->residues[VALUE], limb_count);
    residue_add(state->residues[VALUE], carry, state->modulus);
    return whole ? NULL : "its digits are not whole numbers";
}

/* Matches a header line against a pattern in which # is a decimal number and % a hexadecimal one.
 * A fraction after a decimal number is skipped. */
static bool match_header(const char *line, const char *pattern, uint64_t *numbers) {
    for (; *pattern; pattern++) {
        if (*pattern != '#' && *pattern != '%') {
            if (*line++ != *pattern) return false;
            continue;
        }
        char *end = NULL;
        *numbers++ = strtoull(line, &end, *pattern == '#' ? 10 : 16);
        if (end == line) return false;
        line = end + (*end == '.' ? strspn(end, ".0123456789") : 0);
    }
    return *line == '\n';
}

static bool read_prpll_words(const uint8_t *words, uint32_t crc, uint32_t p, mpz_t value) {
    return crc32_z(0, words, packed_bytes(p)) == crc &&
           residue_from_bytes(value, words, mersenne_number(p));
}

/* A header line, then the words. Their CRC comes between, or in older files ends the line. */
static const char *read_prpll(foreign_test test, bytes file, test_state *state, uint64_t *res64) {
    const bool ll = test == FOREIGN_LL;
    const char *line = (const char *)file.data;
    uint64_t numbers[6] = {0};
    const bool current = match_header(line,
                                      ll ? "OWL LL 13 N=1*2^#-1 k=# time=#"
                                         : "OWL PRP 13 N=1*2^#-1 k=# block=# res64=% err=# time=#",
                                      numbers);
    if (!current &&
        !match_header(line, ll ? "OWL LL 1 E=# k=# CRC=#" : "OWL PRP 12 # # # % # #", numbers))
        return "its first line fits no known layout";
    if (numbers[0] != state->modulus.exponent) return "it belongs to another exponent";

    const uint64_t last_number = numbers[ll ? 2 : 5];
    const size_t header = strcspn(line, "\n") + 1, body = header + (current ? WORD_BYTES : 0);
    if (file.size != body + packed_bytes(state->modulus.exponent)) return "it has the wrong size";
    const uint32_t crc = current ? word_at(file.data + header, 0) : (uint32_t)last_number;
    if (!read_prpll_words(file.data + body, crc, state->modulus.exponent,
                          ll ? state->residues[VALUE] : state->residues[PRODUCT]))
        return "its checksum is wrong";

    state->iteration = (uint32_t)SMALLER(numbers[1], UINT32_MAX);
    state->history.seconds = current ? (double)(uint32_t)last_number : 0;
    if (ll) return NULL;
    if (numbers[2] == 0 || numbers[2] > MAX_BLOCK || numbers[1] % numbers[2] != 0)
        return "its block size is not usable";
    state->block = (uint32_t)numbers[2];
    *res64 = numbers[3];
    state->history.errors[ERROR_CHECK] = (uint32_t)numbers[4];
    return NULL;
}

bool foreign_read(foreign_test test, const char *file, test_state *state, uint64_t *res64,
                  failure *why) {
    auto_bytes contents = {0};
    if (!file_read(file, MAX_FILE_BYTES, &contents, why)) return false;
    const size_t cudalucas_size =
        packed_bytes(state->modulus.exponent) + (size_t)CUDALUCAS_TRAILER_WORDS * WORD_BYTES;
    state->shift = 0;
    const char *fault = strchr(file, '/')                 ? read_prpll(test, contents, state, res64)
                        : contents.size == cudalucas_size ? read_cudalucas(contents, state)
                                                          : read_cllucas(contents, state);
    if (!fault && state->iteration > state->last_iteration)
        fault = "it is past the end of the test";
    if (!fault && !state->sequence->is_plausible(state)) fault = "its value is impossible";
    return !fault || fail_job(why, "%s", fault);
}

bool foreign_read_proof_point(modulus m, uint32_t iteration, mpz_t value, failure *why) {
    const size_t size = WORD_BYTES + packed_bytes(m.exponent);
    const path name = path_of("%u/proof/%u", m.exponent, iteration);
    if (file_is_missing(name.text)) return fail_job(why, "%s is missing", name.text);
    auto_bytes file = {0};
    if (!file_read(name.text, size, &file, why)) return false;
    const bool whole =
        file.size == size &&
        read_prpll_words(file.data + WORD_BYTES, word_at(file.data, 0), m.exponent, value);
    return whole || fail_job(why, "%s is damaged", name.text);
}
