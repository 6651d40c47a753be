#include "trial/searcher.h"

#include <string.h>

enum { LINES = 256 }; /* some hundredths of a second */

typedef struct {
    searcher public;
    const candidates *all;
    stretch_report *pages[SEARCHER_PAGES];
} gmp_searcher;

static void begin(searcher *public, const stretch *s, size_t page) {
    gmp_searcher *self = (gmp_searcher *)public;
    stretch_report *report = self->pages[page];
    window_report *windows = (window_report *)(report + 1);
    report->hit_count = 0;
    for (uint32_t i = 0; i < stretch_windows(self->all, s); i++)
        windows[i] = window_by_definition(self->all, s, i, public->form, report);
}

static const stretch_report *collect(searcher *public, size_t page, failure *why) {
    (void)why;
    return ((gmp_searcher *)public)->pages[page];
}

static uint64_t next_lines(const searcher *public) { return public->longest_window; }

static void close_searcher(searcher *public) {
    for (size_t i = 0; i < SEARCHER_PAGES; i++) free(((gmp_searcher *)public)->pages[i]);
    free(public);
}

searcher *gmp_searcher_open(const candidates *all) {
    gmp_searcher *self = allocate(1, sizeof *self);
    self->public = (searcher){begin,
                              collect,
                              next_lines,
                              close_searcher,
                              ENGINE_GMP,
                              CENTRED_POWER,
                              MOST_FACTOR_BITS - 1,
                              LINES,
                              1,
                              .device = {"the CPU"},
                              .plan = {"gmp"}};
    self->all = all;
    for (size_t i = 0; i < SEARCHER_PAGES; i++)
        self->pages[i] = allocate(1, report_bytes(all->class_count));
    return &self->public;
}
