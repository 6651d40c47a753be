#include "cli/known_factors.h"

#include "base/host.h"
#include "mersenne/factors.h"
#include "trial/search.h"

/* Even a slow device's first stretch is longer. */
enum { MOST_LEAD = 100 * CLASS_PERIOD };

/* The factors are from the database of GIMPS. */
const known_factor KNOWN_FACTORS[] = {{86664953, "4723393008499181950567"},
                                      {148705699, "18448500563523314279"},
                                      {86243501, "19488566173423371470788889"},
                                      {4294967291, "39000000000000000000000000000"}};
const size_t KNOWN_FACTOR_COUNT = COUNT_OF(KNOWN_FACTORS);

bool check_known_factor(known_factor row, const engine_preferences *preferences, double seconds,
                        trial_outcome *outcome, failure *why) {
    AUTO_INTEGER(number);
    AUTO_INTEGER(first);
    mpz_set_str(number, row.number, 10);
    mpz_fdiv_q(first, number, MPZ_OF(2ULL * row.exponent));
    mpz_sub(first, first, MPZ_OF(host_random() % MOST_LEAD));
    const uint32_t level = level_of(row.exponent, first);
    *outcome = (trial_outcome){.bits = level + 1};
    auto_search *s = search_open(row.exponent, level, preferences, why);
    if (!s) return false;
    outcome->device = search_about(s)->device;
    outcome->arithmetic = search_about(s)->plan;
    if (!search_for_a_time(s, first, seconds, why)) return false;
    outcome->credit = daily_credit(level, search_speed(s));
    const factor_list *found = search_divisors(s);
    return !divides_modulus(number, mersenne_number(row.exponent)) ||
           (found->count > 0 && mpz_cmp(found->factors[0], number) == 0) ||
           fail_device(why, "it has missed the factor %s", row.number);
}
