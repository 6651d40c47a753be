/* The host's side of kernels/trial/. */
#include "trial/searcher.h"

#include "base/log.h"
#include "engine/plan/limits.h"
#include "opencl/build.h"
#include "opencl/pacer.h"
#include "opencl/program.h"

#include <string.h>

enum { GPU_THREADS = 256, CREW = 32, PREPARING_THREADS = 32 };
enum { MOST_WINDOW_WORDS = 8192, MOST_ROWS = 32 };

/* A prime goes to a crew if each of its threads then has so many multiples to strike out. */
enum { CREW_STRIKES = 4 };

/* The pacer counts steps of so many lines. A first guess of their time takes a line to cost what
 * this many instructions do, in all the classes. */
enum { STEP_LINES = 256, LINE_INSTRUCTIONS = 200000 };

/* The last levels of the narrow programs, and the bits of the integers' limbs. */
enum { LAST_NARROW_DOUBLES = 80, LAST_NARROW_INTEGERS = 86, LIMB_BITS = 30, NARROW_SPLIT = 32 };

typedef struct {
    searcher public;
    const candidates *all;
    session session;
    program program;
    cl_kernel prepare, search;
    pacer pacer;
    bool is_wide;
    uint32_t threads;
    cl_mem classes, primes, table, report;
    struct {
        stretch_report *report;
        cl_event mark;
    } pages[SEARCHER_PAGES];
} device_searcher;

/* As in kernels/trial/windows.cl. */
typedef struct {
    uint32_t start, squarings, bits, split;
} chain;

/* Puts a squaring before the others. */
static void prepend(chain *way, bool doubles) {
    way->bits = way->bits >> 1 | (uint32_t)doubles << 31;
    way->squarings++;
}

/* The top bits of p give a first power that is below f. */
static chain chain_for_doubles(uint32_t p, uint32_t level, bool is_wide) {
    chain way = {.start = p, .split = is_wide ? level / 2 : SMALLER(level / 2, NARROW_SPLIT)};
    for (; way.start > level; way.start /= 2) prepend(&way, way.start % 2);
    return way;
}

/* With R = 2^r, a squaring takes 2^(r - e) to 2^(r - 2e), and a doubling takes 1 from e. */
static chain chain_for_integers(uint32_t p, bool is_wide) {
    const uint32_t r = LIMB_BITS * (is_wide ? 4 : 3);
    chain way = {0};
    uint64_t e = (uint64_t)p + r;
    for (; e > r; e = DIVIDE_UP(e, 2)) prepend(&way, e % 2);
    way.start = r - (uint32_t)e;
    return way;
}

static void begin(searcher *public, const stretch *s, size_t page) {
    device_searcher *self = (device_searcher *)public;
    session *device = &self->session;
    const candidates *all = self->all;
    AUTO_INTEGER(f);
    candidate_of(f, all->p, s->first_k);
    const cl_ulong low = mpz_getlimbn(f, 0), twice_p = 2ULL * all->p;
    const cl_uint high = (cl_uint)mpz_getlimbn(f, 1), first_class = windows_of(all, s).first_class;
    const cl_uint crew_primes =
        SMALLER(s->prime_count, primes_below(all, s->lines / (CREW * CREW_STRIKES)));
    const chain way = public->kind == ENGINE_FFT
                          ? chain_for_doubles(all->p, level_of(all->p, s->first_k), self->is_wide)
                          : chain_for_integers(all->p, self->is_wide);
    LAUNCH(device, self->prepare, s->prime_count / PREPARING_THREADS + 1, PREPARING_THREADS,
           ARGUMENT(self->primes), ARGUMENT(s->prime_count), ARGUMENT(low), ARGUMENT(high),
           ARGUMENT(twice_p), ARGUMENT(s->lines), ARGUMENT(s->rows), ARGUMENT(self->table),
           ARGUMENT(self->report));
    LAUNCH_GRID(device, self->search, ((group_counts){all->class_count, s->rows, 1}), self->threads,
                ARGUMENT(low), ARGUMENT(high), ARGUMENT(twice_p), ARGUMENT(s->span),
                ARGUMENT(s->lines), ARGUMENT(self->classes), ARGUMENT(first_class),
                ARGUMENT(self->table), ARGUMENT(crew_primes), ARGUMENT(s->prime_count),
                ARGUMENT(way), ARGUMENT(s->challenge), ARGUMENT(self->report));
    session_read(device, self->pages[page].report, self->report,
                 report_bytes(stretch_windows(all, s)));
    self->pages[page].mark = session_mark(device);
    pacer_add(&self->pacer, DIVIDE_UP(s->rows * s->lines, STEP_LINES));
}

static const stretch_report *collect(searcher *public, size_t page, failure *why) {
    device_searcher *self = (device_searcher *)public;
    session_await(&self->session, &self->pages[page].mark, 0);
    if (!self->session.failed) return self->pages[page].report;
    fail_device(why, "the device failed: %s", self->session.why.text);
    return NULL;
}

static uint64_t next_lines(const searcher *public) {
    return (uint64_t)STEP_LINES * pacer_batch_size(&((const device_searcher *)public)->pacer);
}

static void close_searcher(searcher *public) {
    device_searcher *self = (device_searcher *)public;
    pacer_drain(&self->pacer);
    for (size_t i = 0; i < SEARCHER_PAGES; i++)
        session_await(&self->session, &self->pages[i].mark, 0);
    program_close(&self->program);
    session_close(&self->session);
    free(self);
}

static uint32_t last_narrow_level(engine_kind kind) {
    return kind == ENGINE_FFT ? LAST_NARROW_DOUBLES : LAST_NARROW_INTEGERS;
}

bool level_is_wide(engine_kind kind, uint32_t level) { return level > last_narrow_level(kind); }

/* A CPU runs a group's threads in turn, so more of them only add overhead. */
char *searcher_source(const device_info *device, engine_kind kind, bool is_wide,
                      const engine_preferences *preferences, uint32_t *threads,
                      uint32_t *window_words) {
    const plan_limits limits = limits_as_promised(
        device, limits_of(device, &(engine_request){.preferences = *preferences}));
    *threads = device->is_gpu ? GPU_THREADS : CREW;
    while (*threads > limits.max_threads && *threads > CREW) *threads /= 2;
    const uint32_t other_words = *threads + 64; /* the counts, and what a compiler adds */
    *window_words = SMALLER(MOST_WINDOW_WORDS, limits.local_memory / 4 - other_words);
    text_builder *out = &(text_builder){0};
    source_define(out, "THREADS", *threads);
    source_define(out, "WINDOW_WORDS", *window_words);
    source_define(out, "WIDE", is_wide); /* whether the factors need more limbs, or a longer part */
    source_define(out, "PTX_GENERATION", limits.ptx_generation);
    source_include(out, "prelude.cl trial/reports.h trial/windows.cl trial/sieve.cl");
    source_include(out, kind == ENGINE_FFT ? "trial/doubles.cl" : "trial/integers.cl");
    source_include(out, "trial/search.cl");
    return text_end(out);
}

static void make_buffers(device_searcher *self) {
    session *s = &self->session;
    const candidates *all = self->all;
    const size_t report_size = report_bytes(MOST_ROWS * all->class_count);
    self->classes = session_buffer(s, sizeof all->classes, all->classes);
    self->primes = session_buffer(s, all->prime_count * sizeof *all->primes, all->primes);
    self->table = session_buffer(s, (size_t)MOST_ROWS * all->prime_count * sizeof(cl_uint4), NULL);
    self->report = session_buffer(s, report_size, NULL);
    for (size_t i = 0; i < SEARCHER_PAGES; i++)
        self->pages[i].report = session_pinned(s, report_size);
}

searcher *device_searcher_open(const candidates *all, const device_info *device, engine_kind kind,
                               uint32_t level, const engine_preferences *preferences,
                               failure *why) {
    device_searcher *self = allocate(1, sizeof *self);
    session *s = &self->session;
    uint32_t words = 0;
    self->all = all;
    self->is_wide = level_is_wide(kind, level);
    auto_free char *source =
        searcher_source(device, kind, self->is_wide, preferences, &self->threads, &words);
    self->public = (searcher){begin,
                              collect,
                              next_lines,
                              close_searcher,
                              kind,
                              kind == ENGINE_FFT ? CENTRED_POWER : INVERSE_POWER,
                              self->is_wide ? MOST_FACTOR_BITS - 1 : last_narrow_level(kind),
                              32 * words,
                              MOST_ROWS,
                              device->name,
                              device->pci_address,
                              label_of("%s%s", self->is_wide ? "wide " : "",
                                       kind == ENGINE_FFT ? "doubles" : "integers")};
    session_open(s, device);
    program_open(&self->program, s, source, "-cl-std=CL1.2 -w");
    self->prepare = program_kernel(&self->program, s, "prepare_sieve");
    self->search = program_kernel(&self->program, s, "search_windows");
    make_buffers(self);
    const double instructions_a_second =
        1e6 * LARGER(device->megahertz, 1000) * LARGER(device->lanes, 1);
    self->pacer =
        (pacer){.session = s,
                .polite_steps = preferences->polite,
                .step_seconds = (double)STEP_LINES * LINE_INSTRUCTIONS / instructions_a_second};
    failure not_saved;
    if (!s->failed && !program_save_in_cache(&self->program, &not_saved))
        log_note("the kernels will be built again next time: %s", not_saved.text);
    if (!s->failed) return &self->public;
    fail(why, "trial factoring does not work on %s: %s", device->name.text, s->why.text);
    close_searcher(&self->public);
    return NULL;
}
