#include "cli/self_test_scope.h"

#include "base/memory.h"
#include "engine/device/choose.h"
#include "engine/device/lengths.h"
#include "engine/device/plan.h"
#include "mersenne/exponent.h"
#include "opencl/device.h"

#include <string.h>

uint32_t hardest_exponent(engine_kind kind, uint32_t words) {
    return prime_at_or_below(
        SMALLER(length_max_exponent(arithmetic_of(kind), words), MAX_EXPONENT));
}

uint32_t scope_length_after(const self_test_scope *scope, engine_kind kind, uint32_t words) {
    const arithmetic *numbers = arithmetic_of(kind);
    if (words >= length_for(numbers, MAX_EXPONENT)) return 0;
    const uint32_t least = LARGER(scope->least, length_for(numbers, DEVICE_MIN_EXPONENT));
    const uint32_t next = length_after(numbers, LARGER(words, least - 1));
    return next && next <= scope->most && length_min_exponent(next) <= MAX_EXPONENT ? next : 0;
}

bool scope_covers(const self_test_scope *scope, engine_kind kind, uint32_t exponent) {
    const uint32_t length = length_for(arithmetic_of(kind), exponent);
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

static bool follow_plan(const engine_request *request, self_test_scope *scope, failure *why) {
    device_plan plan = {0};
    if (request->plan && !plan_parse(request->plan, &plan, why)) return false;
    if (!plan.threads) return true;
    const uint32_t length = plan_length(&plan);
    if (length < scope->least || length > scope->most)
        return fail_input(why, "the plan's length, %s, is not in the self-test's range; drop one",
                          length_text(length).text);
    scope->least = scope->most = length;
    scope->hurries = false;
    return true;
}

static bool suit_device(const engine_request *request, self_test_scope *scope, failure *why) {
    device_info device = {0};
    const engine_kind asked = engine_named_by(request);
    if (asked != ENGINE_GMP && !device_find(request->device, asked == ENGINE_FFT, &device, why))
        return false;
    if (asked != ENGINE_AUTOMATIC || device.has_fp64)
        scope->kinds[scope->kind_count++] = asked == ENGINE_AUTOMATIC ? ENGINE_FFT : asked;
    if (asked == ENGINE_AUTOMATIC) scope->kinds[scope->kind_count++] = ENGINE_NTT;
    scope->is_gpu = device.is_gpu;
    return true;
}

/* Options that no row could work with are the user's mistake, and no fault of the device. */
static bool check_first_row(engine_request request, const self_test_scope *scope, failure *why) {
    for (size_t i = 0; i < scope->kind_count; i++) {
        const uint32_t first = scope_length_after(scope, scope->kinds[i], 0);
        if (!first) continue;
        request.kind = scope->kinds[i];
        request.exponent = hardest_exponent(request.kind, first);
        return engine_request_check(&request, why);
    }
    const arithmetic *numbers = arithmetic_of(scope->kinds[0]);
    return fail_input(why, "no length of the table lies from %s to %s; they run from %s to %s",
                      length_text(scope->least).text, length_text(scope->most).text,
                      length_text(length_for(numbers, DEVICE_MIN_EXPONENT)).text,
                      length_text(length_for(numbers, MAX_EXPONENT)).text);
}

bool scope_choose(const char *range, const engine_request *request, self_test_scope *scope,
                  failure *why) {
    *scope = (self_test_scope){.most = UINT32_MAX, .hurries = !*range};
    return read_range(range, scope, why) && follow_plan(request, scope, why) &&
           suit_device(request, scope, why) && check_first_row(*request, scope, why);
}
