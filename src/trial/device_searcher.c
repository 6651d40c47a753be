/* The host's side of kernels/trial/. */
#include "trial/searcher.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/setup/setup.h"
#include "opencl/build.h"
#include "opencl/pacer.h"
#include "opencl/program.h"

#include <math.h>

enum { GPU_THREADS = 256, CREW = 32, PREPARING_THREADS = 32 };
enum { MOST_WINDOW_WORDS = 8192, MOST_ROWS = 32 };

/* A prime goes to a crew if each of its threads then has so many multiples to strike out. */
enum { CREW_STRIKES = 4 };

/* The pacer counts steps of so many lines. */
enum { STEP_LINES = 256, PROBE_GROWTH = 4 };

/* A CPU draws no desktop, and in one of the pacer's batches it would get too little to sieve. */
enum { CPU_BATCHES = 10 };

/* A line costs about what this many instructions do, in all the classes. */
enum { LINE_INSTRUCTIONS = 150000 };

static const double LONG_LEVEL_SECONDS = 10;

typedef struct {
    searcher public;
    const candidates *all;
    session session;
    program program;
    cl_kernel prepare, search;
    pacer pacer;
    uint32_t probe_steps;      /* of the next stretch, or 0 once the pacer knows the speed */
    uint32_t threads, batches; /* of the pacer's, in a stretch */
    cl_mem classes, primes, table, report;
    struct {
        stretch_report *report;
        cl_event mark;
    } pages[SEARCHER_PAGES];
} device_searcher;

/* As in kernels/trial/sieve.cl and search.cl. */
typedef struct {
    uint32_t for_crews, with_several, all;
} prime_counts;

typedef struct {
    uint32_t start, squarings, bits;
} chain;

/* Puts a squaring before the others. */
static void prepend(chain *way, bool doubles) {
    way->bits = way->bits >> 1 | (uint32_t)doubles << 31;
    way->squarings++;
}

/* The top bits of p give a first power that is below f. */
static chain chain_for_doubles(uint32_t p, uint32_t level) {
    chain way = {.start = p};
    for (; way.start > level; way.start /= 2) prepend(&way, way.start % 2);
    return way;
}

/* With R = 2^r, a squaring takes 2^(r - e) to 2^(r - 2e), and a doubling takes 1 from e. */
static chain chain_for_integers(uint32_t p, uint32_t r) {
    chain way = {0};
    uint64_t e = (uint64_t)p + r;
    for (; e > r; e = DIVIDE_UP(e, 2)) prepend(&way, e % 2);
    way.start = r - (uint32_t)e;
    return way;
}

/* kernels/trial/doubles.cl and integers.cl say what each can hold. */
number_shape shape_for_level(engine_kind kind, uint32_t level) {
    static const number_shape DOUBLES[] = {{49, 2, 16}, {79, 2, 32}, {89, 2, 42},
                                           {91, 2, 45}, {93, 2, 46}, {94, 2, 47}},
                              INTEGERS[] = {{86, 3, 30}, {94, 4, 30}};
    const number_shape *shape = kind == ENGINE_FFT ? DOUBLES : INTEGERS;
    while (shape->last_level < level) shape++;
    return *shape;
}

static chain chain_for(engine_kind kind, uint32_t p, uint32_t level) {
    const number_shape shape = shape_for_level(kind, level);
    return kind == ENGINE_FFT ? chain_for_doubles(p, level)
                              : chain_for_integers(p, shape.limbs * shape.bits);
}

/* Devices differ a thousandfold in speed, and a launch cannot be called back. So the first
 * stretches are short, and are timed one by one. The very first pays for the driver's start too. */
static void time_probe(device_searcher *self, uint32_t steps, double start) {
    pacer_drain(&self->pacer);
    self->pacer.step_seconds = (clock_seconds() - start) / steps;
    if (steps < self->probe_steps) return;
    self->probe_steps *= PROBE_GROWTH;
    if (steps > 1 && self->probe_steps >= pacer_batch_size(&self->pacer)) self->probe_steps = 0;
}

static void begin(searcher *public, const stretch *s, size_t page) {
    device_searcher *self = (device_searcher *)public;
    session *device = &self->session;
    const candidates *all = self->all;
    const double start = clock_seconds();
    AUTO_INTEGER(f);
    candidate_of(f, all->p, s->first_k);
    const cl_ulong low = mpz_getlimbn(f, 0), twice_p = 2ULL * all->p;
    const cl_uint high = (cl_uint)mpz_getlimbn(f, 1), first_class = windows_of(all, s).first_class;
    const prime_counts counts = {
        SMALLER(s->prime_count, primes_below(all, s->lines / (CREW * CREW_STRIKES))),
        SMALLER(s->prime_count, primes_below(all, s->lines)), s->prime_count};
    const chain way = chain_for(public->kind, all->p, level_of(all->p, s->first_k));
    LAUNCH(device, self->prepare, s->prime_count / PREPARING_THREADS + 1, PREPARING_THREADS,
           ARGUMENT(self->primes), ARGUMENT(s->prime_count), ARGUMENT(low), ARGUMENT(high),
           ARGUMENT(twice_p), ARGUMENT(s->lines), ARGUMENT(s->rows), ARGUMENT(self->table),
           ARGUMENT(self->report));
    LAUNCH_GRID(device, self->search, ((group_counts){all->class_count, s->rows, 1}), self->threads,
                ARGUMENT(low), ARGUMENT(high), ARGUMENT(twice_p), ARGUMENT(s->span),
                ARGUMENT(s->lines), ARGUMENT(self->classes), ARGUMENT(first_class),
                ARGUMENT(self->table), ARGUMENT(counts), ARGUMENT(way), ARGUMENT(s->challenge),
                ARGUMENT(self->report));
    session_read(device, self->pages[page].report, self->report,
                 report_bytes(stretch_windows(all, s)));
    self->pages[page].mark = session_mark(device);
    const uint32_t steps = DIVIDE_UP(s->rows * s->lines, STEP_LINES);
    pacer_add(&self->pacer, steps);
    if (self->probe_steps) time_probe(self, steps, start);
}

static const stretch_report *collect(searcher *public, size_t page, failure *why) {
    device_searcher *self = (device_searcher *)public;
    session_await(&self->session, &self->pages[page].mark, 0);
    if (!self->session.failed) return self->pages[page].report;
    fail_device(why, "the device failed: %s", self->session.why.text);
    return NULL;
}

static uint64_t next_lines(const searcher *public) {
    const device_searcher *self = (const device_searcher *)public;
    const uint64_t steps = (uint64_t)self->batches * pacer_batch_size(&self->pacer);
    return STEP_LINES * (self->probe_steps ? self->probe_steps : steps);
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

/* From this level on, a GPU repays the second that it takes to build a program for one chain. */
static uint32_t first_long_level(const device_info *device, uint32_t p) {
    const double speed = 1e6 * LARGER(device->megahertz, 1000) * LARGER(device->lanes, 1);
    const double lines = LONG_LEVEL_SECONDS * speed / LINE_INSTRUCTIONS;
    return device->is_gpu ? (uint32_t)ceil(log2(lines * CLASS_PERIOD * 2 * p)) : MOST_FACTOR_BITS;
}

/* A CPU runs a group's threads in turn, so more of them only add overhead. */
searcher_program searcher_program_for(const device_info *device, engine_kind kind, uint32_t p,
                                      uint32_t level, const engine_preferences *preferences) {
    const kernel_allowance limits = kernel_allowance_on(device, preferences);
    const number_shape shape = shape_for_level(kind, level);
    searcher_program made = {.threads = device->is_gpu ? GPU_THREADS : CREW,
                             .is_for_one_chain = level >= first_long_level(device, p)};
    made.last_level =
        made.is_for_one_chain ? level : SMALLER(shape.last_level, first_long_level(device, p) - 1);
    while (made.threads > limits.max_threads && made.threads > CREW) made.threads /= 2;
    const uint32_t other_words = made.threads + 64; /* the counts, and what a compiler adds */
    made.window_words = SMALLER(MOST_WINDOW_WORDS, limits.local_memory / 4 - other_words);

    text_builder *out = &(text_builder){0};
    source_define(out, "THREADS", made.threads);
    source_define(out, "WINDOW_WORDS", made.window_words);
    source_define(out, "LIMBS", shape.limbs);
    source_define(out, kind == ENGINE_FFT ? "SPLIT" : "LIMB_BITS", shape.bits);
    source_define(out, "PTX_GENERATION", limits.ptx_generation);
    if (made.is_for_one_chain) {
        const chain way = chain_for(kind, p, level);
        source_define(out, "CHAIN_START", way.start);
        source_define(out, "CHAIN_SQUARINGS", way.squarings);
        source_define(out, "CHAIN_BITS", way.bits);
    }
    source_include(out, "prelude.cl trial/reports.h trial/windows.cl trial/sieve.cl");
    source_include(out, kind == ENGINE_FFT ? "trial/doubles.cl" : "trial/integers.cl");
    source_include(out, "trial/search.cl");
    made.source = text_end(out);
    return made;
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
    const searcher_program made = searcher_program_for(device, kind, all->p, level, preferences);
    self->all = all;
    self->threads = made.threads;
    self->batches = device->is_gpu ? 1 : CPU_BATCHES;
    self->public = (searcher){begin,
                              collect,
                              next_lines,
                              close_searcher,
                              kind,
                              kind == ENGINE_FFT ? CENTRED_POWER : INVERSE_POWER,
                              made.last_level,
                              32 * made.window_words,
                              MOST_ROWS,
                              device->name,
                              device->pci_address,
                              label_of("%s", kind == ENGINE_FFT ? "doubles" : "integers")};
    pacer_open(&self->pacer, s, device, preferences->restraint);
    program_open(&self->program, s, made.source, "-cl-std=CL1.2 -w");
    free(made.source);
    self->prepare = program_kernel(&self->program, s, "prepare_sieve");
    self->search = program_kernel(&self->program, s, "search_windows");
    make_buffers(self);
    self->probe_steps = 1;
    /* A program for each exponent would fill the cache, and is seldom wanted twice. */
    failure not_saved;
    if (!s->failed && !made.is_for_one_chain && !program_save_in_cache(&self->program, &not_saved))
        log_note("the kernels will be built again next time: %s", not_saved.text);
    if (!s->failed) return &self->public;
    fail(why, "trial factoring does not work on %s: %s", device->name.text, s->why.text);
    close_searcher(&self->public);
    return NULL;
}
