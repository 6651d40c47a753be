#include "engine/setup/resolve.h"

#include "engine/arithmetic/lengths.h"
#include "engine/device/check_field.h"

const arithmetic *arithmetic_named(const engine_preferences *preferences) {
    device_plan plan;
    return preferences->plan && plan_parse(preferences->plan, &plan, &(failure){0}) ? plan.numbers
                                                                                    : NULL;
}

engine_kind kind_named(const engine_preferences *preferences) {
    const arithmetic *named = arithmetic_named(preferences);
    return preferences->kind == ENGINE_AUTOMATIC && named ? named->kind : preferences->kind;
}

static bool take_plan(const engine_request *request, resolved_request *r, failure *why) {
    const engine_preferences *preferences = &request->preferences;
    if (preferences->plan && !plan_parse(preferences->plan, &r->given, why)) return false;
    const arithmetic *named = r->given.numbers;
    if (named && preferences->kind != ENGINE_AUTOMATIC && named->kind != preferences->kind)
        return fail_input(why, "the plan is one for --engine %s; drop --plan or --engine",
                          engine_kind_name(named->kind));
    r->numbers = named ? named : arithmetic_of(preferences->kind);
    const bool is_batch = request->problem.members > 0;
    if (request->problem.slots && !is_batch && is_hybrid(r->numbers)) { /* which cannot run P-1 */
        r->numbers = arithmetic_of(r->numbers->kind);
        r->given.threads = 0;
    }
    r->is_form_given = preferences->plan != NULL;
    if (!has_form(r->numbers, r->given.form) || (is_batch && r->given.form > PLAN_FUSED))
        r->given.form = PLAN_FUSED;
    if (is_batch) r->given.columns.is_persistent = false;
    return true;
}

static bool take_length(const engine_request *request, resolved_request *r, failure *why) {
    const uint32_t p = request->problem.modulus.exponent, forced = request->preferences.length;
    const uint32_t given = r->given.threads ? plan_length(&r->given) : forced;
    if (forced && forced != given)
        return fail_input(why, "the plan has length %s, which differs from -f; drop one",
                          length_text(given).text);
    r->is_length_given = given != 0;
    r->words = length_for(r->numbers, p);
    if (!r->words)
        return fail_input(
            why, "the plan's arithmetic has no length that holds exponent %u; drop --plan", p);
    if (given && !length_check(r->numbers, given, p, why)) return false;
    if (given) r->words = given;

    /* The least length may have come from the other engine. None is of use past a proven one. */
    while (r->words < request->ruled_out.least_length &&
           p > r->words * r->numbers->proven_bits_per_word(r->words)) {
        r->words = length_after(r->numbers, r->words);
        if (!length_check(r->numbers, r->words, p, why)) return false;
    }
    return true;
}

uint32_t resolved_length_for_sums(const resolved_request *r, uint32_t exponent, uint32_t terms,
                                  failure *why) {
    const uint32_t words =
        terms ? length_for_sums(r->numbers, r->words, exponent, terms) : r->words;
    if (!words) fail_job(why, "no length has room for sums of %u products", terms);
    return !words || r->is_length_given ? words : length_for_factoring(r->numbers, words, exponent);
}

bool request_resolve(const engine_request *request, resolved_request *r, failure *why) {
    const engine_problem *problem = &request->problem;
    const uint32_t p = problem->modulus.exponent;
    *r = (resolved_request){0};
    if (p < DEVICE_MIN_EXPONENT)
        return fail_input(why, "transforms start at exponent %d; use --engine gmp for %u",
                          DEVICE_MIN_EXPONENT, p);
    if (!take_plan(request, r, why) || !take_length(request, r, why)) return false;
    if (problem->slots) r->words = resolved_length_for_sums(r, p, problem->terms, why);
    if (!r->words) return false;
    if (problem->is_brief) r->words = length_quick_to_build(r->numbers, r->words, p);
    while (problem->modulus.is_plus_one && !problem->skips_check &&
           !wide_prime_for(problem->modulus, r->words)) {
        r->words = length_after(r->numbers, r->words);
        if (!r->words || length_min_exponent(r->words) > p)
            return fail_job(why, "no length allows the exact check of %s",
                            modulus_name(problem->modulus).text);
    }
    if (r->given.threads && plan_length(&r->given) != r->words) r->given.threads = 0;
    if (request->ruled_out.never_wait || problem->is_brief) {
        r->is_form_given = true;
        r->given.form = PLAN_PORTABLE;
    }
    return true;
}
