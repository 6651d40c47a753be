#include "cli/exponent_list.h"

#include "base/text.h"
#include "factoring/primes.h"
#include "mersenne/exponent.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_EXPONENTS = 1000000 };

bool exponent_list_append(exponent_list *list, uint32_t exponent, failure *why) {
    if (list->count == MOST_EXPONENTS)
        return fail_input(why, "that is more than %d exponents; give a shorter range",
                          MOST_EXPONENTS);
    list->exponents = grow(list->exponents, list->count, sizeof exponent);
    list->exponents[list->count++] = exponent;
    return true;
}

static bool add_range(exponent_list *list, uint64_t first, uint64_t last, failure *why) {
    if (last > exponent_limit(list->rule))
        return fail_input(why, "the range goes past the greatest exponent, %u",
                          exponent_limit(list->rule));
    const size_t before = list->count;
    auto_prime_walk walk = primes_between(first, last);
    bool added = true;
    for (uint64_t p = 0; added && (p = primes_next(&walk));)
        added = exponent_list_append(list, (uint32_t)p, why);
    return added &&
           (list->count > before ||
            fail_input(why, "there is no prime from %" PRIu64 " up to %" PRIu64, first, last));
}

static bool add_item(exponent_list *list, const char *item, failure *why) {
    uint64_t first = 0, last = 0;
    uint32_t exponent = 0;
    const char *dash = strchr(item, '-');
    if (dash && exponent_read_number(label_of("%.*s", (int)(dash - item), item).text, &first) &&
        exponent_read_number(dash + 1, &last))
        return add_range(list, first, last, why);
    return exponent_parse_by(list->rule, item, &exponent, why) &&
           exponent_list_append(list, exponent, why);
}

/* Whether the commas may group thousands, as in 2,976,221, which must not be taken for three
 * exponents. */
static bool may_group_thousands(const char *word) {
    size_t at = strspn(word, DECIMAL_DIGITS);
    if (at < 1 || at > 3 || !word[at]) return false;
    while (word[at] == ',' && strspn(word + at + 1, DECIMAL_DIGITS) == 3) at += 4;
    return !word[at];
}

bool exponent_list_add(exponent_list *list, const char *word, failure *why) {
    if (may_group_thousands(word))
        return fail_input(
            why, "'%.40s' is not an exponent; drop the commas, or put spaces between several",
            word);
    auto_free char *items = must_have(strdup(word));
    bool added = true;
    for (char *rest = items; added && rest;) added = add_item(list, trim(strsep(&rest, ",")), why);
    return added;
}
