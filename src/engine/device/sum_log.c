#include "engine/device/sum_log.h"

#include <string.h>

enum { ENTRIES_AT_ONCE = 512 };

void sum_log_open(sum_log *log, session *s, uint32_t size, word_layout layout, sum_reader reader) {
    *log = (sum_log){.session = s,
                     .reader = reader,
                     .buffer = session_buffer(s, size * sizeof(device_sums), NULL),
                     .size = size,
                     .has_wide_sums = is_wide(layout.field),
                     .sums_per_entry = DIVIDE_UP(layout.bands, BANDS_PER_SUM)};
}

void sum_log_close(sum_log *log) {
    for (size_t i = 0; i < SUM_LOG_PAGES; i++) session_await(log->session, &log->pages[i].mark, 0);
}

uint32_t sum_log_most_entries(const sum_log *log) { return log->size / log->sums_per_entry; }

uint32_t sum_log_reserve(sum_log *log, uint32_t entries) {
    if (!log->reader.ledger) return 0;
    const uint32_t count = entries * log->sums_per_entry;
    if (log->used + count > log->size) sum_log_send(log);
    log->used += count;
    return log->used - count;
}

/* The page is cleared first, or a read that never happened would leave it with sums that fit. */
size_t sum_log_send(sum_log *log) {
    if (log->used == 0) return log->sent;
    if (log->sent - log->settled == SUM_LOG_PAGES) sum_log_settle(log, log->settled + 1);
    sum_page *page = &log->pages[log->sent++ % SUM_LOG_PAGES];
    const size_t size = log->used * sizeof *page->sums;
    page->count = log->used;
    log->used = 0;
    if (!page->sums) page->sums = session_pinned(log->session, log->size * sizeof *page->sums);
    if (log->session->failed) return log->sent;
    memset(page->sums, 0, size);
    session_read(log->session, page->sums, log->buffer, size);
    session_clear(log->session, log->buffer, size);
    page->mark = session_mark(log->session);
    return log->sent;
}

static bool is_possible(unsigned sum) { return sum > 0 && sum <= GREATEST_SUM; }

static carry_sums total_of(const device_sums *sums, uint32_t count, bool are_wide) {
    int64_t digits = 0, carries = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!are_wide && !(is_possible(sums[i].digits) && is_possible(sums[i].carries)))
            return (carry_sums){NO_SUM, 0};
        digits += sums[i].digits;
        carries += sums[i].carries;
    }
    return (carry_sums){digits, carries};
}

static void settle_page(const sum_log *log, const sum_page *page) {
    const uint32_t each = log->sums_per_entry;
    for (uint32_t at = 0; at < page->count;) {
        carry_sums totals[ENTRIES_AT_ONCE];
        size_t count = 0;
        for (; count < ENTRIES_AT_ONCE && at < page->count; at += each)
            totals[count++] = total_of(page->sums + at, each, log->has_wide_sums);
        log->reader.settle(log->reader.ledger, totals, count);
    }
}

void sum_log_settle(sum_log *log, size_t pages) {
    for (; log->settled < pages; log->settled++) {
        sum_page *page = &log->pages[log->settled % SUM_LOG_PAGES];
        session_await(log->session, &page->mark, 0);
        if (!log->session->failed) settle_page(log, page);
    }
}
