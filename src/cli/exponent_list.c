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

static bool take_form(exponent_list *list, number_form form, failure *why) {
    if (form == FERMAT_FORM) form = PLUS_ONE_FORM;
    if (form == BARE_EXPONENT) form = list->form ? list->form : MERSENNE_FORM;
    const bool is_first = list->count == 0 && (!list->form || form != MERSENNE_FORM);
    if (!is_first && form != list->form)
        return fail_input(why, "these numbers are of different forms; give each form a command");
    list->form = form;
    return form_check(list->rule, form, why);
}

static bool add_number(exponent_list *list, const char *text, failure *why) {
    number_form form = list->form;
    modulus m;
    return number_parse(list->rule, text, &form, &m, why) && take_form(list, form, why) &&
           exponent_list_append(list, m.exponent, why);
}

static bool add_fermat_range(exponent_list *list, uint64_t first, uint64_t last, failure *why) {
    bool added = first <= last || fail_input(why, "the range ends before it begins");
    for (; added && first <= last; first++)
        added = add_number(list, label_of("F%" PRIu64, first).text, why);
    return added;
}

static bool add_item(exponent_list *list, const char *item, failure *why) {
    uint64_t first = 0, last = 0;
    number_form form = BARE_EXPONENT, last_form = BARE_EXPONENT;
    const char *dash = strchr(item, '-');
    const bool is_range =
        dash &&
        exponent_read_number(label_of("%.*s", (int)(dash - item), item).text, &form, &first) &&
        exponent_read_number(dash + 1, &last_form, &last) &&
        (!last_form || last_form == (form ? form : MERSENNE_FORM));
    if (!is_range) return add_number(list, item, why);
    if (form == FERMAT_FORM) return add_fermat_range(list, first, last, why);
    return take_form(list, form, why) &&
           add_range(list, list->form == WAGSTAFF_FORM ? LARGER(first, 3) : first, last, why);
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

bool exponent_list_is_of_fermat_numbers(const exponent_list *list) {
    bool are_all = true;
    for (size_t i = 0; i < list->count; i++) are_all &= is_fermat(exponent_list_number(list, i));
    return are_all;
}

char *exponent_list_factors(const exponent_list *list, const char *given) {
    if (!given) return list->form == WAGSTAFF_FORM ? text_of("3") : NULL;
    auto_free char *parted = text_of(",%s,", given);
    replace_all(parted, ' ', ',');
    return text_of("%s%s", list->form == WAGSTAFF_FORM && !strstr(parted, ",3,") ? "3," : "",
                   given);
}
