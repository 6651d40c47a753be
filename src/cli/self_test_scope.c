#include "cli/self_test_scope.h"

#include "mersenne/exponent.h"

#include <string.h>

uint32_t hardest_exponent(const engine_preferences *preferences, uint32_t words) {
    return prime_at_or_below(engine_max_exponent(preferences, words));
}

uint32_t scope_length_after(const self_test_scope *scope, engine_kind kind, uint32_t words) {
    do {
        words = engine_length_after(kind, words);
    } while (words && words < scope->least);
    return words <= scope->most ? words : 0;
}

bool scope_covers(const self_test_scope *scope, engine_kind kind, uint32_t exponent) {
    const uint32_t length = engine_length_for(kind, exponent);
    return length >= scope->least && length <= scope->most;
}

static bool read_range(const char *text, self_test_scope *scope, failure *why) {
    if (!*text || strcasecmp(text, "full") == 0) return true;
    label copy = label_of("%s", text);
    char *most = copy.text, *least = strsep(&most, "-");
    return (parse_length(least, &scope->least) &&
            parse_length(most ? most : least, &scope->most)) ||
           fail_input(why, "--self-test takes full, a length or a range such as 1M-8M, not '%.40s'",
                      text);
}

static bool follow_plan(const engine_preferences *preferences, self_test_scope *scope,
                        failure *why) {
    uint32_t length = 0;
    if (!engine_plan_length(preferences, &length, why)) return false;
    if (!length) return true;
    if (length < scope->least || length > scope->most)
        return fail_input(why, "the plan's length, %s, is not in the self-test's range; drop one",
                          length_text(length).text);
    scope->least = scope->most = length;
    scope->hurries = false;
    return true;
}

/* Options that no row could work with are the user's mistake, and no fault of the device. */
static bool check_first_row(engine_request request, const self_test_scope *scope, failure *why) {
    for (size_t i = 0; i < scope->engines.count; i++) {
        const uint32_t first = scope_length_after(scope, scope->engines.kinds[i], 0);
        if (!first) continue;
        request.preferences.kind = scope->engines.kinds[i];
        request.problem.modulus.exponent = hardest_exponent(&request.preferences, first);
        return engine_request_check(&request, why);
    }
    const engine_kind kind = scope->engines.kinds[0];
    return fail_input(why, "no length of the table lies from %s to %s; they run from %s to %s",
                      length_text(scope->least).text, length_text(scope->most).text,
                      length_text(engine_length_after(kind, 0)).text,
                      length_text(engine_length_for(kind, MAX_EXPONENT)).text);
}

bool scope_choose(const char *range, const engine_preferences *preferences, self_test_scope *scope,
                  failure *why) {
    *scope = (self_test_scope){.most = UINT32_MAX, .hurries = !*range};
    return read_range(range, scope, why) && follow_plan(preferences, scope, why) &&
           engine_options_find(preferences, &scope->engines, why) &&
           check_first_row((engine_request){.preferences = *preferences}, scope, why);
}
