#include "engine/setup/timed_plans.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "engine/arithmetic/lengths.h"
#include "engine/plan/h100.h"
#include "engine/plan/planner.h"

#include <inttypes.h>
#include <string.h>

/* Raise this when the planner gains shapes that the remembered winners never raced against. */
enum { MEMO_EDITION = 3 };

enum { MOST_EXPIRIES = 3, DAY_SECONDS = 24 * 60 * 60 };

static bool memo_file(const device_info *device, const plan_limits *limits, label subject,
                      path *file, failure *why) {
    path folder;
    if (!host_cache_folder(&folder, why)) return false;
    const path setting =
        path_of("%d|%s|%s|%u|%u|%u|%u", MEMO_EDITION, device->name.text, device->driver.text,
                limits->units, limits->max_threads, limits->local_memory, limits->ptx_generation);
    const unsigned long key = text_crc(setting.text);
    *file = path_of("%s/%08lx-%s", folder.text, key, subject.text);
    return true;
}

/* A memo that is missing or spoilt is simply not used. */
static label memo_read(const device_info *device, const plan_limits *limits, label subject) {
    failure ignored;
    path file;
    auto_bytes memo = {0};
    const bool found = memo_file(device, limits, subject, &file, &ignored) &&
                       file_read(file.text, sizeof(label), &memo, &ignored);
    return label_of("%s", found ? trim((char *)memo.data) : "");
}

static bool memo_write(const device_info *device, const plan_limits *limits, label subject,
                       const char *text, failure *why) {
    const label line = label_of("%s\n", text);
    path file;
    return memo_file(device, limits, subject, &file, why) &&
           file_replace_unsynced(file.text, view_of(line.text), why);
}

/* Requests share a winner if they have the same contenders. */
static label plan_subject(const arithmetic *numbers, const engine_request *request,
                          uint32_t words) {
    label subject = label_of("%s-%u", engine_kind_name(numbers->kind), words);
    for (const arithmetic *const *hybrid = ARITHMETICS; *hybrid; hybrid++) {
        const uint32_t length = hybrid_length(*hybrid, numbers, words, request);
        if (length) subject = label_of("%s-%s%u", subject.text, (*hybrid)->plan_prefix, length);
    }
    return label_of("%s.plan", subject.text);
}

bool timed_plan_find(const arithmetic *numbers, const engine_request *request,
                     const device_info *device, const plan_limits *limits, uint32_t words,
                     device_plan *plan) {
    failure ignored;
    const label memo = memo_read(device, limits, plan_subject(numbers, request, words));
    if (plan_parse(memo.text, plan, &ignored) && plan->threads && plan_fits(plan, limits) &&
        (plan->numbers == numbers
             ? plan_length(plan) >= words
             : plan_length(plan) == hybrid_length(plan->numbers, numbers, words, request)))
        return true;
    return h100_plan_find(numbers, words, limits, plan) && plan_fits(plan, limits);
}

bool timed_plan_remember(const engine_request *request, const device_info *device,
                         const plan_limits *limits, uint32_t words, const device_plan *plan,
                         failure *why) {
    const label subject = plan_subject(arithmetic_of(plan->numbers->kind), request, words);
    return memo_write(device, limits, subject, plan_text(plan).text, why);
}

static label engine_subject(const plan_limits *limits, uint32_t exponent) {
    label lengths = {""};
    for (const arithmetic *const *next = ARITHMETICS; *next; next++) {
        if (!is_hybrid(*next))
            lengths = label_of("%s-%u", lengths.text, length_for(*next, exponent));
    }
    return label_of("%s%s.engine", lengths.text + 1, limits->is_batched ? "-batch" : "");
}

static engine_kind kind_read(const device_info *device, const plan_limits *limits, label subject) {
    engine_kind kind = ENGINE_AUTOMATIC;
    const bool is_read =
        engine_kind_parse(memo_read(device, limits, subject).text, &kind, &(failure){0});
    return is_read && kind != ENGINE_GMP ? kind : ENGINE_AUTOMATIC;
}

/* On an H100 the NTT engine was the slower at every size that was timed. */
engine_kind timed_engine_find(const device_info *device, const plan_limits *limits,
                              uint32_t exponent) {
    const engine_kind kind = kind_read(device, limits, engine_subject(limits, exponent));
    return kind == ENGINE_AUTOMATIC && is_whole_h100(limits) ? ENGINE_FFT : kind;
}

bool timed_engine_remember(const device_info *device, const plan_limits *limits, uint32_t exponent,
                           engine_kind kind, failure *why) {
    return memo_write(device, limits, engine_subject(limits, exponent), engine_kind_name(kind),
                      why);
}

/* For the memos about the device itself, to which no limit on a plan matters. */
static plan_limits whole_device(const device_info *device) {
    return limits_of(device, &(engine_request){0});
}

engine_kind timed_kind_find(const device_info *device, label subject) {
    const plan_limits whole = whole_device(device);
    return kind_read(device, &whole, subject);
}

bool timed_kind_remember(const device_info *device, label subject, engine_kind kind, failure *why) {
    const plan_limits whole = whole_device(device);
    return memo_write(device, &whole, subject, engine_kind_name(kind), why);
}

typedef struct {
    uint64_t first, second;
} figures;

/* Zeros if there is no such memo. */
static figures figures_read(const device_info *device, label subject) {
    const plan_limits whole = whole_device(device);
    label memo = memo_read(device, &whole, subject);
    char *second = memo.text, *first = strsep(&second, " ");
    figures read;
    const bool is_sound =
        second && parse_whole(first, &read.first) && parse_whole(second, &read.second);
    return is_sound ? read : (figures){0, 0};
}

static bool figures_write(const device_info *device, label subject, figures written, failure *why) {
    const plan_limits whole = whole_device(device);
    return memo_write(device, &whole, subject,
                      label_of("%" PRIu64 " %" PRIu64, written.first, written.second).text, why);
}

bool timed_memory_find(const device_info *device, memory_speed *speed) {
    const figures memo = figures_read(device, label_of("memory"));
    if (!memo.first || !memo.second) return false;
    *speed = (memory_speed){(double)memo.first, memo.second};
    return true;
}

bool timed_memory_remember(const device_info *device, memory_speed speed, failure *why) {
    const figures memo = {(uint64_t)speed.bytes_per_second, speed.cache_bytes};
    return figures_write(device, label_of("memory"), memo, why);
}

/* The memo has a count, and the time of the first. A second card of the same model has its own. */
static label waits_subject(const device_info *device) {
    const char *address = device->pci_address.text;
    return label_of("%08lx.waits", text_crc(address));
}

static void waits_write(const device_info *device, figures memo) {
    failure why;
    if (!figures_write(device, waits_subject(device), memo, &why))
        log_note("cannot keep count of the waits that expired: %s", why.text);
}

bool waits_keep_expiring(const device_info *device) {
    return figures_read(device, waits_subject(device)).first >= MOST_EXPIRIES;
}

void waits_count_expiry(const device_info *device) {
    const uint64_t now = (uint64_t)clock_calendar_seconds();
    figures memo = figures_read(device, waits_subject(device));
    if (memo.first >= MOST_EXPIRIES) return;
    if (now - memo.second > DAY_SECONDS) memo = (figures){0, now};
    memo.first++;
    waits_write(device, memo);
}

void waits_forget(const device_info *device) {
    if (figures_read(device, waits_subject(device)).first) waits_write(device, (figures){0, 0});
}
