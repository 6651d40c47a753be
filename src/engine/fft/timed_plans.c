#include "engine/fft/timed_plans.h"

#include "base/host.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { H100_GENERATION = 90, H100_UNITS = 132, H100_LOCAL_MEMORY = 227 << 10 };

/* A longer transform that suits the chip can beat a shorter one by this much. */
static const double MOST_EXTRA_LENGTH = 1.15;

/* From the shortest; each is faster than all that follow it. */
static const char *const H100_PLANS[] = {
#include "engine/fft/h100_plans.inc"
};

static bool is_whole_h100(const plan_limits *limits) {
    return limits->ptx_generation == H100_GENERATION && limits->units == H100_UNITS &&
           limits->local_memory == H100_LOCAL_MEMORY;
}

static bool find_built_in(const plan_limits *limits, uint32_t words, fft_plan *plan) {
    failure ignored;
    for (size_t i = 0; is_whole_h100(limits) && i < COUNT_OF(H100_PLANS); i++) {
        if (plan_parse(H100_PLANS[i], plan, &ignored) && plan_length(plan) >= words)
            return plan_length(plan) <= words * MOST_EXTRA_LENGTH && plan_fits(plan, limits);
    }
    return false;
}

static bool memo_file(const device_info *device, const plan_limits *limits, uint32_t words,
                      path *file, failure *why) {
    path folder;
    if (!host_cache_folder(&folder, why)) return false;
    const path setting = path_of("%s|%s|%" PRIu32 "|%" PRIu32 "|%" PRIu32 "|%" PRIu32,
                                 device->name.text, device->driver.text, limits->units,
                                 limits->max_threads, limits->local_memory, limits->ptx_generation);
    const unsigned long key = crc32_z(0, (const uint8_t *)setting.text, strlen(setting.text));
    *file = path_of("%s/%08lx-%" PRIu32 ".plan", folder.text, key, words);
    return true;
}

bool timed_plan_find(const device_info *device, const plan_limits *limits, uint32_t words,
                     fft_plan *plan) {
    failure ignored; /* a memo that is missing or spoilt is simply not used */
    path file;
    bytes memo = {0};
    const bool remembered = memo_file(device, limits, words, &file, &ignored) &&
                            file_read(file.text, sizeof(label), &memo, &ignored) &&
                            plan_parse(trim((char *)memo.data), plan, &ignored) && plan->threads &&
                            plan_length(plan) >= words && plan_fits(plan, limits);
    free(memo.data);
    return remembered || find_built_in(limits, words, plan);
}

bool timed_plan_remember(const device_info *device, const plan_limits *limits, uint32_t words,
                         const fft_plan *plan, failure *why) {
    const label line = label_of("%s\n", plan_text(plan).text);
    path file;
    return memo_file(device, limits, words, &file, why) &&
           file_replace_unsynced(file.text, (bytes_view){line.text, strlen(line.text)}, why);
}
