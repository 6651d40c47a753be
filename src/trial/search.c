#include "trial/search.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "engine/setup/setup.h"
#include "mersenne/factors.h"

#include <math.h>

/* A prime that is far beyond a window's length costs more to visit than it saves. A CPU's atomic
 * operations are slow, and its windows short. */
enum { SIEVE_REACH = 6, CPU_SIEVE_BOUND = 1 << 16 };

enum { WINDOWS_FOR_A_WITNESS = 509 };

/* Of the time, that the host spends on audits. */
static const double AUDIT_SHARE = 0.005;

/* A short window leaves parts of the sieve unused, so an audit takes more of those: up to so many,
 * until this time has passed. */
enum { SAMPLES = 8 };
static const double LEAST_AUDIT_SECONDS = 0.02;

/* One of the windows since the last audit. */
typedef struct {
    stretch stretch;
    uint32_t number;
    window_report report;
} sample;

static const double RACE_SECONDS = 0.3;

struct search {
    candidates all;
    searcher *searcher;
    mpz_t begun, collected, searched, end;
    stretch stretches[SEARCHER_PAGES];
    uint64_t begun_count, collected_count;
    factor_list divisors;

    sample samples[SAMPLES];
    uint64_t unaudited_span;
    double next_audit;

    double aimed_at, collected_at, collected_k; /* times, and the span between them */
};

static void copy_stretch(stretch *to, const stretch *from) {
    const __mpz_struct first_k = *to->first_k;
    *to = *from;
    *to->first_k = first_k;
    mpz_set(to->first_k, from->first_k);
}

/* Whole rows come in equal lengths, and a stretch ends with its level. */
static void begin_stretch(search *s) {
    const searcher *on = s->searcher;
    const size_t page = s->begun_count++ % SEARCHER_PAGES;
    stretch *next = &s->stretches[page];
    uint64_t lines = SMALLER(on->next_lines(on), (uint64_t)on->most_rows * on->longest_window);
    if (lines > on->longest_window) lines -= lines % on->longest_window;
    AUTO_INTEGER(left);
    first_k_above(left, s->all.p, level_of(s->all.p, s->begun) + 1);
    mpz_sub(left, mpz_cmp(left, s->end) < 0 ? left : s->end, s->begun);
    next->span = lines * CLASS_PERIOD;
    if (mpz_cmp(left, MPZ_OF(next->span)) < 0) next->span = residue_low_bits(left);
    lines = DIVIDE_UP(next->span, CLASS_PERIOD);
    next->rows = (uint32_t)DIVIDE_UP(lines, on->longest_window);
    next->lines = (uint32_t)DIVIDE_UP(lines, next->rows);
    next->prime_count = primes_below(&s->all, (uint64_t)SIEVE_REACH * next->lines);
    next->challenge = (uint32_t)host_random();
    mpz_set(next->first_k, s->begun);
    mpz_add(s->begun, s->begun, MPZ_OF(next->span));
    s->searcher->begin(s->searcher, next, page);
}

static bool has_digest(const search *s, const stretch *part, window w, uint32_t index,
                       uint32_t digest, mpz_t f) {
    window_candidate(f, &s->all, part, w, index);
    return index < w.length && digest_of(f, s->all.p, s->searcher->form) == digest;
}

static bool check_windows(const search *s, const stretch *part, const stretch_report *report,
                          failure *why) {
    const window_finder finder = windows_of(&s->all, part);
    const uint32_t count = stretch_windows(&s->all, part);
    uint32_t witness_at = (uint32_t)(host_random() % SMALLER(count, WINDOWS_FOR_A_WITNESS));
    uint64_t size = 0, hits = 0;
    AUTO_INTEGER(f);
    for (uint32_t i = 0; i < count; i++) {
        const window_report *found = reports_after(report) + i;
        const window w = window_numbered(&finder, i);
        if (found->seal != w.seal || found->count > w.length)
            return fail_device(why, "a window of candidates was not searched as asked");
        size += w.length;
        hits += found->hits;
        if (i != witness_at) continue;
        witness_at += WINDOWS_FOR_A_WITNESS;
        if (found->witness != NO_WITNESS &&
            !has_digest(s, part, w, found->witness, found->witness_digest, f))
            return fail_device(why, "a power differs from GMP's");
    }
    if (size != stretch_size(&s->all, part) || mpz_cmp(part->first_k, s->collected) != 0)
        return fail_device(why, "the windows of candidates do not tile their range");
    return (hits == report->hit_count && hits <= MOST_HITS) ||
           fail_device(why, "the list of hits is corrupt");
}

static bool take_hits(search *s, const stretch *part, const stretch_report *report, failure *why) {
    const window_finder finder = windows_of(&s->all, part);
    AUTO_INTEGER(f);
    for (const trial_hit *hit = report->hits; hit < report->hits + report->hit_count; hit++) {
        if (hit->window >= stretch_windows(&s->all, part) ||
            !has_digest(s, part, window_numbered(&finder, hit->window), hit->index, 1, f))
            return fail_device(why, "a power differs from GMP's");
        if (divides_modulus(f, mersenne_number(s->all.p))) factor_list_add(&s->divisors, f);
    }
    return true;
}

/* A window's chance goes by its length, or the short ones of low levels would take most audits. */
static void sample_windows(search *s, const stretch *part, const stretch_report *report) {
    s->unaudited_span += part->span;
    for (sample *one = s->samples; one < s->samples + SAMPLES; one++) {
        if (host_random() % s->unaudited_span >= part->span) continue;
        copy_stretch(&one->stretch, part);
        one->number = (uint32_t)(host_random() % stretch_windows(&s->all, part));
        one->report = reports_after(report)[one->number];
    }
}

static search_outcome collect_stretch(search *s, failure *why) {
    const size_t page = s->collected_count++ % SEARCHER_PAGES;
    const stretch *part = &s->stretches[page];
    const stretch_report *report = s->searcher->collect(s->searcher, page, why);
    if (!report) return SEARCH_LOST;
    if (!check_windows(s, part, report, why) || !take_hits(s, part, report, why))
        return SEARCH_FAULT;
    sample_windows(s, part, report);
    mpz_add(s->collected, s->collected, MPZ_OF(part->span));
    s->collected_k += (double)part->span;
    s->collected_at = clock_seconds();
    return SEARCH_GOES_ON;
}

static bool check_sample(const search *s, const sample *one, failure *why) {
    const window_report right =
        window_by_definition(&s->all, &one->stretch, one->number, s->searcher->form, NULL);
    if (one->report.count != right.count)
        return fail_device(why, "the sieve has left other candidates than the host's");
    return (one->report.sum == right.sum && one->report.hits == right.hits) ||
           fail_device(why, "the sum of a window's powers differs from GMP's");
}

static search_outcome audit(search *s, failure *why) {
    if (s->unaudited_span == 0) return SEARCH_GOES_ON;
    const double start = clock_seconds();
    for (const sample *one = s->samples; one < s->samples + SAMPLES; one++) {
        if (!check_sample(s, one, why)) return SEARCH_FAULT;
        if (clock_seconds() - start >= LEAST_AUDIT_SECONDS) break;
    }
    mpz_set(s->searched, s->collected);
    s->unaudited_span = 0;
    s->next_audit = start + (clock_seconds() - start) / AUDIT_SHARE;
    return SEARCH_GOES_ON;
}

search_outcome search_settle(search *s, failure *why) {
    search_outcome outcome = SEARCH_GOES_ON;
    while (outcome == SEARCH_GOES_ON && s->collected_count < s->begun_count)
        outcome = collect_stretch(s, why);
    if (outcome == SEARCH_GOES_ON) outcome = audit(s, why);
    return outcome == SEARCH_GOES_ON ? SEARCH_SETTLED : outcome;
}

search_outcome search_advance(search *s, failure *why) {
    if (mpz_cmp(s->begun, s->end) >= 0) return search_settle(s, why);
    begin_stretch(s);
    if (s->begun_count - s->collected_count < SEARCHER_PAGES) return SEARCH_GOES_ON;
    const search_outcome outcome = collect_stretch(s, why);
    return outcome == SEARCH_GOES_ON && clock_seconds() >= s->next_audit ? audit(s, why) : outcome;
}

void search_aim(search *s, const mpz_t first, const mpz_t end) {
    mpz_set(s->begun, first);
    mpz_set(s->collected, first);
    mpz_set(s->searched, first);
    mpz_set(s->end, end);
    s->aimed_at = clock_seconds();
    s->collected_k = 0;
}

const searcher *search_about(const search *s) { return s->searcher; }
mpz_srcptr search_begun(const search *s) { return s->begun; }
mpz_srcptr search_searched(const search *s) { return s->searched; }
const factor_list *search_divisors(const search *s) { return &s->divisors; }

double search_speed(const search *s) {
    return s->collected_k > 0 ? s->collected_k / (s->collected_at - s->aimed_at) : 0;
}

bool search_for_a_time(search *s, const mpz_t first, double seconds, failure *why) {
    AUTO_INTEGER(end);
    first_k_above(end, s->all.p, level_of(s->all.p, first) + 1);
    search_aim(s, first, end);
    search_outcome outcome = SEARCH_GOES_ON;
    do {
        outcome = search_advance(s, why);
    } while (outcome == SEARCH_GOES_ON && clock_seconds() - s->aimed_at < seconds);
    return (outcome == SEARCH_GOES_ON ? search_settle(s, why) : outcome) == SEARCH_SETTLED;
}

static void for_each_integer(search *s, void (*action)(mpz_ptr)) {
    const mpz_ptr own[] = {s->begun, s->collected, s->searched, s->end};
    for (size_t i = 0; i < COUNT_OF(own); i++) action(own[i]);
    for (size_t i = 0; i < SEARCHER_PAGES; i++) action(s->stretches[i].first_k);
    for (size_t i = 0; i < SAMPLES; i++) action(s->samples[i].stretch.first_k);
}

void search_close(search *s) {
    if (!s) return;
    if (s->searcher) s->searcher->close(s->searcher);
    for_each_integer(s, mpz_clear);
    factor_list_free(&s->divisors);
    candidates_close(&s->all);
    free(s);
}

static search *open_kind(uint32_t p, uint32_t level, const engine_preferences *preferences,
                         const device_info *device, engine_kind kind, failure *why) {
    search *s = allocate(1, sizeof *s);
    for_each_integer(s, mpz_init);
    candidates_open(&s->all, p, device->is_gpu ? MOST_SIEVE_BOUND : CPU_SIEVE_BOUND);
    s->searcher = kind == ENGINE_GMP
                      ? gmp_searcher_open(&s->all)
                      : device_searcher_open(&s->all, device, kind, level, preferences, why);
    if (s->searcher) return s;
    search_close(s);
    return NULL;
}

/* Levels share a winner if they have the same programs. An arithmetic that miscomputes ends the
 * race: that is the device's fault. */
static engine_kind faster_kind(uint32_t level, const engine_preferences *preferences,
                               const engine_options *options, failure *why) {
    const uint32_t p = 140000041, timed_level = LARGER(level, 72);
    const label subject =
        label_of("trial-%u-%u", shape_for_level(ENGINE_FFT, timed_level).last_level,
                 shape_for_level(ENGINE_NTT, timed_level).last_level);
    engine_kind winner = faster_kind_find(&options->device, subject);
    if (winner != ENGINE_AUTOMATIC) return winner;
    AUTO_INTEGER(first);
    first_k_above(first, p, timed_level);
    double greatest = 0;
    for (const engine_kind *kind = options->kinds; kind < options->kinds + options->count; kind++) {
        auto_search *s = open_kind(p, timed_level, preferences, &options->device, *kind, why);
        if (s && !search_for_a_time(s, first, RACE_SECONDS, why)) return ENGINE_AUTOMATIC;
        if (!s || search_speed(s) <= greatest) continue;
        greatest = search_speed(s);
        winner = *kind;
    }
    failure unsaved;
    if (winner != ENGINE_AUTOMATIC &&
        !faster_kind_remember(&options->device, subject, winner, &unsaved))
        log_note("the arithmetics will be timed again next time: %s", unsaved.text);
    return winner;
}

search *search_open(uint32_t p, uint32_t level, const engine_preferences *preferences,
                    failure *why) {
    engine_options options;
    if (!engine_options_find(preferences, &options, why)) return NULL;
    const bool races = options.count > 1 && options.device.is_gpu;
    const engine_kind kind =
        races ? faster_kind(level, preferences, &options, why) : options.kinds[0];
    return kind == ENGINE_AUTOMATIC ? NULL
                                    : open_kind(p, level, preferences, &options.device, kind, why);
}
