#include "stress/loads.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "engine/setup/setup.h"
#include "mersenne/exponent.h"
#include "opencl/bandwidth.h"
#include "opencl/memtest.h"

#include <inttypes.h>
#include <math.h>

static const double SAMPLE_SECONDS = 1, LONGEST_TURN_SECONDS = 60;

typedef struct {
    const stress_order *order;
    device_info device;
    stress_sample loads[MOST_LOADS]; /* with the members that never change */
    engine_exclusions ruled_out[MOST_LOADS];
    bool is_skipped[MOST_LOADS];
    uint32_t count;
    double end, turn_end; /* of the test, and of the present load */
} stress;

static void add_load(stress *s, const char *strains, engine_kind kind, uint32_t exponent) {
    stress_sample *load = &s->loads[s->count];
    *load = (stress_sample){.load = s->count++, .kind = kind, .exponent = exponent};
    snprintf(load->strains, sizeof load->strains, "%s", strains);
}

/* Data well within the cache keeps the arithmetic units busiest, data that just fills it strains
 * the cache, and more than that the memory. A GPU gets at least enough to occupy all its units, and
 * for its memory a size that GIMPS is testing. A CPU's own caches are small. */
static const struct {
    const char *name;
    double cache_share, least_unit_bits, least_bits, cpu_bits;
} STRAINS[] = {
    {"arithmetic", 0.4, 2e5, 0, 2e5}, {"cache", 0.9, 3e5, 0, 1e6}, {"memory", 2.5, 0, 1.4e8, 5e6}};

/* A spectrum takes about a byte for every so many bits of the number. */
static double bits_in_a_byte(engine_kind kind) { return kind == ENGINE_FFT ? 2.2 : 3.2; }

/* Well below a length's limit, round-off cannot be taken for a fault. */
static const double SAFE_SHARE = 0.97;

static uint32_t safe_exponent(engine_kind kind, double bits) {
    const uint32_t length = engine_length_for(kind, (uint32_t)fmin(bits, MAX_EXPONENT));
    const uint32_t most = engine_max_exponent(&(engine_preferences){.kind = kind}, length);
    return prime_at_or_below((uint32_t)(SAFE_SHARE * most));
}

static bool choose_loads(stress *s, failure *why) {
    const stress_order *order = s->order;
    engine_options engines;
    memory_speed memory = {0};
    if (!engine_options_find(&order->request.preferences, &engines, why)) return false;
    s->device = engines.device;
    if (s->device.is_gpu && !order->exponent_count && !bandwidth_measure(&s->device, &memory, why))
        return false;
    for (const engine_kind *kind = engines.kinds; kind < engines.kinds + engines.count; kind++) {
        for (size_t i = 0; i < order->exponent_count; i++)
            add_load(s, "given", *kind, order->exponents[i]);
        for (size_t i = 0; !order->exponent_count && i < COUNT_OF(STRAINS); i++) {
            const double bits =
                fmax(STRAINS[i].cache_share * (double)memory.cache_bytes * bits_in_a_byte(*kind),
                     fmax(STRAINS[i].least_unit_bits * s->device.cores, STRAINS[i].least_bits));
            add_load(s, STRAINS[i].name, *kind,
                     safe_exponent(*kind, s->device.is_gpu ? bits : STRAINS[i].cpu_bits));
        }
    }
    add_load(s, "memtest", ENGINE_AUTOMATIC, 0);
    return true;
}

static void send_sample(const stress *s, stress_sample sample, uint32_t steps, double seconds) {
    sample.steps = steps;
    sample.seconds = seconds;
    sample.card = sensors_read(s->device.pci_address.text);
    s->order->on_sample(&sample);
}

/* Lucas-Lehmer steps from a random start, which can be run again exactly. */
typedef struct {
    uint64_t seed;
    uint32_t stretch, stretches; /* its steps, and how many have been begun */
    engine_report report;        /* of the last */
} squarings;

static engine *open_load(const stress *s, uint32_t load, uint64_t seed, failure *why) {
    engine_request request = s->order->request;
    request.problem =
        (engine_problem){mersenne_number(s->loads[load].exponent), .only_squares = true};
    request.preferences.kind = s->loads[load].kind;
    request.preferences.strict = true;
    request.ruled_out = s->ruled_out[load];
    engine *e = engine_open(&request, why);
    if (!e) return NULL;
    AUTO_INTEGER(start);
    residue_random(start, e->modulus, seed);
    e->ops->load(e, 0, start);
    return e;
}

static engine_report run_stretch(engine *e, const squarings *run) {
    e->ops->square_minus_two(e, 0, run->stretch, 0);
    return e->ops->wait(e);
}

/* Round-off is the length's fault, and not the hardware's, if a second run has the very same. */
static bool repeats_alike(const stress *s, uint32_t load, const squarings *run) {
    auto_engine *e = open_load(s, load, run->seed, &(failure){0});
    engine_report again = {.cause = e ? ENGINE_FINE : ENGINE_LOST};
    uint32_t done = 0;
    for (; again.cause == ENGINE_FINE && done < run->stretches; done++) again = run_stretch(e, run);
    return done == run->stretches && again.cause == ENGINE_ROUNDOFF &&
           again.roundoff == run->report.roundoff && again.fingerprint == run->report.fingerprint;
}

/* Whether the report is no fault of the hardware. If so, its cause is ruled out from now on, so
 * that it is a fault if it comes again. */
static bool excuse(stress *s, uint32_t load, const squarings *run) {
    engine_exclusions *ruled_out = &s->ruled_out[load];
    const uint32_t p = s->loads[load].exponent;
    if (run->report.cause == ENGINE_WAIT_EXPIRED && !ruled_out->never_wait) {
        log_note("a work group waited too long at %u, which is no fault; using a slower plan", p);
        ruled_out->never_wait = true;
        return true;
    }
    if (run->report.cause != ENGINE_ROUNDOFF || ruled_out->least_length ||
        !repeats_alike(s, load, run))
        return false;
    log_note("the round-off at %u repeats exactly, which is no fault; using a longer length", p);
    ruled_out->least_length = s->loads[load].length + 1;
    return true;
}

/* Fetching the value at the end checks the last squaring, and a transfer. */
static bool square_for_a_turn(stress *s, uint32_t load, squarings *run, failure *why) {
    const double opened = clock_seconds();
    *run = (squarings){host_random(), .report.cause = ENGINE_FINE};
    auto_engine *e = open_load(s, load, run->seed, why);
    if (!e) return false;
    if (s->loads[load].length != e->about.length) { /* building kernels is no load */
        s->end += clock_seconds() - opened;
        s->turn_end += clock_seconds() - opened;
    }
    s->loads[load].length = e->about.length;
    const double end = s->turn_end;
    const double seconds = fmax(SAMPLE_SECONDS / 10, fmin(SAMPLE_SECONDS, end - clock_seconds()));
    run->stretch = (uint32_t)ceil(seconds / e->squaring_seconds);
    for (bool is_last = false; !is_last;) {
        const double start = clock_seconds();
        run->stretches++;
        run->report = run_stretch(e, run);
        const double elapsed = clock_seconds() - start;
        is_last = clock_seconds() + elapsed / 2 >= end;
        if (!engine_report_check(e, run->report, why)) return false;
        send_sample(s, s->loads[load], run->stretch, elapsed);
    }
    AUTO_INTEGER(value);
    return engine_report_check(e, engine_fetch(e, 0, value), why);
}

static bool run_squarings(stress *s, uint32_t load, failure *why) {
    squarings run;
    while (!square_for_a_turn(s, load, &run, why)) {
        if (why->blame == BLAME_JOB) { /* the device has too little memory for it */
            log_note("skipping a load: %s", why->text);
            s->is_skipped[load] = true;
            return true;
        }
        if (!excuse(s, load, &run))
            return fail_again(why, "%s, with %s at exponent %u", why->text,
                              engine_kind_name(s->loads[load].kind), s->loads[load].exponent);
    }
    return true;
}

typedef struct {
    const stress *stress;
    uint64_t errors;
} memory_turn;

static void take_pattern(void *context, memtest_pass pass) {
    memory_turn *turn = context;
    stress_sample sample = turn->stress->loads[turn->stress->count - 1];
    sample.bytes = pass.bytes;
    turn->errors += pass.errors;
    send_sample(turn->stress, sample, 1, pass.seconds);
}

static bool test_memory(const stress *s, failure *why) {
    memory_turn turn = {s, 0};
    for (double last = 0; last == 0 || clock_seconds() + last / 2 < s->turn_end;) {
        const double start = clock_seconds();
        if (!memtest_run(&s->device, 0, s->order->request.preferences.restraint, take_pattern,
                         &turn, why))
            return false;
        if (turn.errors)
            return fail_device(why, "%" PRIu64 " words of its memory read back wrong", turn.errors);
        last = clock_seconds() - start;
    }
    return true;
}

/* With two rounds, each load is seen on a card that has warmed up. */
bool stress_device(const stress_order *order, failure *why) {
    auto_free stress *s = allocate(1, sizeof *s);
    s->order = order;
    if (!choose_loads(s, why)) return false;
    s->end = clock_seconds() + order->seconds;
    const uint32_t memtest = s->count - 1;
    const uint32_t turns =
        s->count * (uint32_t)fmax(2, ceil(order->seconds / s->count / LONGEST_TURN_SECONDS));
    uint32_t skipped = 0;
    for (uint32_t turn = 0, load = 0; turn < turns && (turn < s->count || clock_seconds() < s->end);
         turn++, load = load == memtest ? 0 : load + 1) {
        if (s->is_skipped[load]) continue;
        s->turn_end = clock_seconds() + (s->end - clock_seconds()) / (turns - turn);
        if (!(load == memtest ? test_memory(s, why) : run_squarings(s, load, why))) return false;
        skipped += s->is_skipped[load];
        if (skipped == memtest)
            return fail(why,
                        "no load fits its memory, so nothing is known; name a smaller exponent");
    }
    return true;
}
