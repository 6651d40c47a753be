/* What runs trial factoring's stretches: a device in either arithmetic, or GMP. It checks nothing.
 */
#pragma once

#include "engine/request.h"
#include "opencl/device.h"
#include "trial/candidates.h"

enum { SEARCHER_PAGES = 8 }; /* so many stretches may be under way */

typedef struct searcher searcher;

struct searcher {
    /* Queues a stretch whose report is to go to this page, which is free. */
    void (*begin)(searcher *self, const stretch *s, size_t page);

    /* Waits for that. The windows' reports follow it. NULL if the device is lost. */
    const stretch_report *(*collect)(searcher *self, size_t page, failure *why);

    uint64_t (*next_lines)(const searcher *self); /* that a stretch should have, to be short */
    void (*close)(searcher *self);

    engine_kind kind;
    digest_form form;
    uint32_t last_level; /* that it can take */
    uint32_t longest_window, most_rows;
    label device, pci_address, plan;
};

static inline const window_report *reports_after(const stretch_report *report) {
    return (const window_report *)(report + 1);
}

static inline size_t report_bytes(uint32_t windows) {
    return sizeof(stretch_report) + windows * sizeof(window_report);
}

searcher *gmp_searcher_open(const candidates *all);

/* ENGINE_FFT stands for doubles, and ENGINE_NTT for integers. It serves this level and some above.
 */
searcher *device_searcher_open(const candidates *all, const device_info *device, engine_kind kind,
                               uint32_t level, const engine_preferences *preferences, failure *why);

/* How the kernels hold a number. Each has a program of its own, for the levels after the one
 * before. */
typedef struct {
    uint32_t last_level, limbs, bits;
} number_shape;

number_shape shape_for_level(engine_kind kind, uint32_t level);

typedef struct {
    char *source; /* which the caller frees */
    uint32_t threads, window_words, last_level;
    bool is_for_one_chain; /* and so for one exponent and one level */
} searcher_program;

searcher_program searcher_program_for(const device_info *device, engine_kind kind, uint32_t p,
                                      uint32_t level, const engine_preferences *preferences);
