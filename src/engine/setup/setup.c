#include "engine/setup/setup.h"

#include "base/host.h"
#include "base/log.h"
#include "base/memory.h"
#include "engine/arithmetic/hybrids.h"
#include "engine/arithmetic/lengths.h"
#include "engine/arithmetic/list.h"
#include "engine/gmp_engine.h"
#include "engine/plan/store_shape.h"
#include "engine/residue.h"
#include "engine/setup/build_ahead.h"
#include "engine/setup/choose.h"
#include "engine/setup/open.h"
#include "engine/setup/timed_plans.h"
#include "engine/setup/trial_pool.h"
#include "opencl/choice.h"
#include "opencl/free_memory.h"

/* Below this, GMP ends a whole test in less time than a device takes to build its kernels. */
enum { SMALLEST_DEVICE_EXPONENT = 50000 };

/* Two spectra are worked on, and tables and carries take less than a third. GMP needs room for
 * whole products, and for its own transforms. */
enum { FIXED_SPECTRA = 3, GMP_ROOM = 4 };

static bool uses_gmp(const engine_request *request) {
    if (request->kind != ENGINE_AUTOMATIC) return request->kind == ENGINE_GMP;
    return request->exponent < SMALLEST_DEVICE_EXPONENT && !request->length && !request->plan;
}

/* The request, with the kind that its plan names if it names none itself. */
static engine_request with_named_kind(const engine_request *request) {
    engine_request named = *request;
    device_plan plan;
    failure ignored; /* reported on opening */
    if (request->kind == ENGINE_AUTOMATIC && request->plan &&
        plan_parse(request->plan, &plan, &ignored) && plan.numbers)
        named.kind = plan.numbers->kind;
    return named;
}

bool engine_request_check(const engine_request *request, failure *why) {
    const engine_request named = with_named_kind(request);
    if (!uses_gmp(request)) return open_request_check(&named, NULL, why);
    return (!request->length && !request->plan) ||
           fail_input(why, "--engine gmp has no length or plan to choose; drop -f and --plan");
}

bool engine_preferences_check(const engine_request *request, failure *why) {
    engine_request typical = with_named_kind(request);
    uint32_t words = 0;
    if (!engine_plan_length(request, &words, why)) return false;
    if (!words) words = request->length;
    typical.exponent = words ? engine_max_exponent(&typical, words) : SMALLEST_DEVICE_EXPONENT;
    return engine_request_check(&typical, why);
}

bool engine_needs_fp64(const engine_request *request) {
    const engine_kind kind = with_named_kind(request).kind;
    return arithmetic_of(kind)->kind == kind && arithmetic_of(kind)->needs_fp64;
}

static bool find_device(const engine_request *request, device_info *device, failure *why) {
    return device_find(request->device, engine_needs_fp64(request), device, why);
}

bool engine_options_find(const engine_request *request, engine_options *options, failure *why) {
    const engine_kind named = with_named_kind(request).kind;
    *options = (engine_options){{named}, named != ENGINE_AUTOMATIC, {0}};
    if (named != ENGINE_GMP && !find_device(request, &options->device, why)) return false;
    if (named == ENGINE_AUTOMATIC)
        options->count = arithmetic_kinds(options->device.has_fp64, options->kinds);
    return true;
}

/* A plan that the user names is tried whatever has gone before. */
static bool has_settled(const engine_request *request, const device_info *device) {
    static bool is_told;
    if (request->plan || !waits_keep_expiring(device)) return false;
    if (!is_told)
        log_note("work groups keep waiting in vain on %s, so it gets only plans that never wait; "
                 "--tune tries the faster ones again",
                 device->name.text);
    is_told = true;
    return true;
}

static engine *open_minding_waits(engine_request request, const device_info *device, failure *why) {
    if (request.wait_expired) waits_count_expiry(device);
    const bool is_settled = has_settled(&request, device);
    request.never_wait = request.never_wait || is_settled;
    engine *e = choose_and_open(&request, device, why);
    if (!e) return NULL;
    if (e->about.is_makeshift && e->about.never_waits) waits_count_expiry(device);
    e->about.has_settled = is_settled;
    return e;
}

engine *engine_open(const engine_request *request, failure *why) {
    if (uses_gmp(request)) return gmp_engine_open(request);
    const engine_request named = with_named_kind(request);
    device_info device;
    if (!open_request_check(&named, NULL, why) || !find_device(request, &device, why)) return NULL;
    engine *e = open_minding_waits(named, &device, why);
    if (e) build_witness_ahead(&named, e, &device);
    return e;
}

bool engine_memory_find(const engine_request *request, uint64_t limit, engine_memory *memory,
                        failure *why) {
    device_info device = {.memory = host_memory(), .max_buffer = host_memory()};
    if (!uses_gmp(request) && !find_device(request, &device, why)) return false;
    *memory = (engine_memory){limit ? SMALLER(limit, device.memory) : device_spare_memory(&device),
                              STORE_PIECES * device.max_buffer};
    return true;
}

static bool size_on_device(const engine_request *request, engine_size *size, failure *why) {
    const arithmetic *numbers = arithmetic_of(request->kind);
    if (!open_request_check(request, &size->length, why)) return false;
    const uint32_t words =
        LARGER(size->length, length_safer_than(numbers, size->length, request->exponent));
    size->fixed_bytes = (uint64_t)words * (FIXED_SPECTRA * numbers->number_bytes / 2 +
                                           (request->registers + 1) * numbers->digit_bytes);
    size->slot_bytes = store_most_slot_bytes(numbers, words);
    return true;
}

bool engine_size_find(const engine_request *request, engine_size *size, failure *why) {
    if (uses_gmp(request)) {
        const uint64_t residue = residue_size(request->exponent);
        *size = (engine_size){DIVIDE_UP(request->exponent, GMP_NUMB_BITS),
                              GMP_ROOM * residue * request->registers, residue};
        return true;
    }
    engine_request named = with_named_kind(request);
    named.slots = 1; /* so that it is one that factors */
    if (named.kind != ENGINE_AUTOMATIC || named.length) return size_on_device(&named, size, why);
    *size = (engine_size){.slot_bytes = UINT64_MAX};
    for (const arithmetic *const *numbers = ARITHMETICS; *numbers; numbers++) {
        engine_size each;
        named.kind = (*numbers)->kind;
        if (size_on_device(&named, &each, why) && each.slot_bytes < size->slot_bytes) *size = each;
    }
    return size->length != 0;
}

bool engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                 label *winner, failure *why) {
    engine_request settled = *request;
    device_info device;
    device_plan best;
    if (request->plan || request->length)
        return fail_input(why, "tuning chooses the plan and the length; drop --plan and -f");
    if (!open_request_check(request, NULL, why) || !find_device(request, &device, why))
        return false;
    waits_forget(&device);
    if (settled.kind == ENGINE_AUTOMATIC) settled.kind = choose_afresh(request, &device, why);
    if (settled.kind == ENGINE_AUTOMATIC ||
        !tune_on_device(&settled, &device, seconds, observer, &best, why))
        return false;
    *winner = plan_text(&best);
    return true;
}

bool engine_time_plans_for_parent(failure *why) { return pool_serve(why); }
bool engine_build_for_parent(failure *why) { return build_for_parent(why); }

uint32_t engine_length_for(engine_kind kind, uint32_t exponent) {
    return length_for(arithmetic_of(kind), exponent);
}

uint32_t engine_length_after(engine_kind kind, uint32_t words) {
    if (words >= engine_length_for(kind, MAX_EXPONENT)) return 0;
    return LARGER(length_after(arithmetic_of(kind), words),
                  engine_length_for(kind, DEVICE_MIN_EXPONENT));
}

uint32_t engine_max_exponent(const engine_request *request, uint32_t words) {
    return SMALLER(length_max_exponent(open_arithmetic(request), words), MAX_EXPONENT);
}

uint32_t engine_hybrid_after(const engine_request *request, uint32_t words) {
    for (uint32_t i = request->hybrid; HYBRIDS[i]; i++) {
        engine_request next = *request;
        next.hybrid = i + 1;
        if (HYBRIDS[i]->kind == request->kind &&
            open_arithmetic(&next) != open_arithmetic(request) &&
            length_after(HYBRIDS[i], words - 1) == words)
            return next.hybrid;
    }
    return 0;
}

bool engine_plan_length(const engine_request *request, uint32_t *words, failure *why) {
    device_plan plan = {0};
    if (request->plan && !plan_parse(request->plan, &plan, why)) return false;
    *words = plan.threads ? plan_length(&plan) : 0;
    return true;
}
