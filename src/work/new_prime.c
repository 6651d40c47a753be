#include "work/new_prime.h"

#include "base/log.h"
#include "jobs/ll/ll.h"
#include "jobs/prp/prp.h"
#include "mersenne/known_primes.h"

#include <math.h>
#include <string.h>

bool result_is_new_prime(const json_t *result) {
    const double p = json_number_in(result, "exponent");
    return strcmp(json_text_in(result, "status"), "P") == 0 &&
           (result_is_of(result, &LL_JOB) || result_is_of(result, &PRP_JOB)) &&
           !json_object_get(result, "known-factors") && p >= 2 && p <= UINT32_MAX &&
           !is_known_mersenne_prime((uint32_t)p);
}

label new_prime_headline(const json_t *result) {
    const double p = json_number_in(result, "exponent");
    return label_of("NEW MERSENNE PRIME: 2^%.0f - 1, which has %.0f digits, is %s", p,
                    ceil(p * log10(2)),
                    result_is_of(result, &LL_JOB) ? "prime" : "a probable prime");
}

void announce_if_new_prime(const work_settings *settings, const char *result_line) {
    static const char RULE[] =
        "**********************************************************************";
    json_auto_t *result = json_loads(result_line, 0, NULL);
    if (!result_is_new_prime(result)) return;
    const label headline = new_prime_headline(result);
    const char *const lines[] = {RULE, headline.text, NEW_PRIME_ADVICE, RULE};
    for (size_t i = 0; i < COUNT_OF(lines); i++) log_note("%s", lines[i]);
    notify_new_prime(settings, headline.text, result_line);
}
