/* Where the device leaves the exact check's sums, and how they reach the ledger.
 *
 * The log has an entry for each time that a value is carried. When it is full, or a report is due,
 * it is copied to a page on the host and cleared. That is queued like any other work, so the device
 * never waits. Failures go to the session. */
#pragma once

#include "engine/device/words.h"
#include "opencl/session.h"

enum { SUM_LOG_PAGES = 4 };

/* The device gives these each time that it carries: when a value leaves a register for a spectrum,
 * between two squarings, and when a product goes to a register. There the digits' sum is 0. They
 * count modulo q, and are below 2^40. */
typedef struct {
    int64_t digits, carries; /* `digits` may be NO_SUM */
} carry_sums;

/* Who gets the sums, in order. */
typedef struct {
    void (*settle)(void *ledger, const carry_sums *sums, size_t count);
    void *ledger; /* if it is NULL, nobody reads them */
} sum_reader;

typedef struct {
    device_sums *sums; /* made on first use */
    uint32_t count;
    cl_event mark;
} sum_page;

typedef struct {
    session *session;
    sum_reader reader;
    cl_mem buffer;
    uint32_t size, sums_per_entry, used;
    bool has_wide_sums;
    sum_page pages[SUM_LOG_PAGES];
    size_t sent, settled; /* pages, in all */
} sum_log;

void sum_log_open(sum_log *log, session *s, uint32_t size, word_layout layout, sum_reader reader);
void sum_log_close(sum_log *log);

/* Sets aside entries for the next launch, and returns where the first begins. */
uint32_t sum_log_reserve(sum_log *log, uint32_t entries);
uint32_t sum_log_most_entries(const sum_log *log);

/* Sends what the log holds. Returns the number of pages sent in all, to wait for later. */
size_t sum_log_send(sum_log *log);
void sum_log_settle(sum_log *log, size_t pages);
