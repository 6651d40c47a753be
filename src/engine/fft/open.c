#include "engine/fft/open.h"

#include "base/log.h"
#include "base/memory.h"
#include "engine/fft/fft_engine.h"
#include "engine/fft/lengths.h"
#include "engine/fft/planner.h"
#include "engine/fft/timed_plans.h"
#include "engine/fft/tuner.h"

#include <inttypes.h>
#include <math.h>

enum {
    MIB = 1 << 20,
    BYTES_PER_WORD = 40, /* two spectra and a few registers, with their carries and tables */
    NVIDIA_REPORTED_LOCAL_MEMORY = 48 << 10,
    CPU_LOCAL_MEMORY = 128 << 10, /* a tile should stay in a core's own cache */
};

static const double TUNING_SHARE = 0.01, LEAST_TUNING_SECONDS = 30, MOST_TUNING_SECONDS = 180;

/* What the request leaves open: the forms to try, and perhaps the whole shape. */
typedef struct {
    uint32_t words;
    bool form_given;
    fft_plan given; /* `threads` is 0 unless the shape is given too */
} wish;

static bool read_request(const engine_request *request, wish *w, failure *why) {
    *w = (wish){.words = request->length, .form_given = request->plan != NULL};
    if (request->exponent < FFT_MIN_EXPONENT) {
        return fail_input(why,
                          "the FFT engine starts at exponent %d; use --engine gmp for %" PRIu32,
                          FFT_MIN_EXPONENT, request->exponent);
    }
    if (request->plan && !plan_parse(request->plan, &w->given, why)) return false;
    if (w->given.threads) {
        if (w->words && w->words != plan_length(&w->given))
            return fail_input(why, "the plan has length %s, which differs from -f; drop one",
                              length_text(plan_length(&w->given)).text);
        w->words = plan_length(&w->given);
    }
    if (w->words && !fft_length_check(w->words, request->exponent, why)) return false;
    if (!w->words) w->words = fft_length_for(request->exponent);

    if (w->words < request->least_length) {
        w->words = fft_length_after(request->least_length - 1);
        w->given.threads = 0;
        if (!fft_length_check(w->words, request->exponent, why)) return false;
    }
    if (request->never_wait) {
        w->form_given = true;
        w->given.form = PLAN_PORTABLE;
    }
    return true;
}

bool fft_request_check(const engine_request *request, failure *why) {
    wish unused;
    return read_request(request, &unused, why);
}

static plan_limits limits_of(const device_info *device, const engine_request *request, bool plain) {
    const bool use_ptx = device->nvidia_generation >= 70 && !plain;
    uint64_t local =
        device->is_gpu ? device->local_memory : SMALLER(device->local_memory, CPU_LOCAL_MEMORY);
    if (device->nvidia_generation && plain) local = NVIDIA_REPORTED_LOCAL_MEMORY;
    if (request->max_local_memory) local = SMALLER(device->local_memory, request->max_local_memory);
    const size_t threads = request->max_threads ? request->max_threads : SIZE_MAX;
    return (plan_limits){.units = device->compute_units,
                         .max_threads = (uint32_t)SMALLER(device->max_threads, threads),
                         .local_memory = (uint32_t)local,
                         .unit_local_memory = (uint32_t)device->unit_local_memory,
                         .ptx_generation = use_ptx ? device->nvidia_generation : 0,
                         .is_gpu = device->is_gpu};
}

static bool find_device(const engine_request *request, uint32_t words, device_info *device,
                        failure *why) {
    if (!device_find(request->device, device, why)) return false;
    const uint64_t needed = (uint64_t)words * BYTES_PER_WORD, largest = words * sizeof(double);
    if (needed <= device->memory && largest <= device->max_buffer) return true;
    return fail_job(why,
                    "exponent %" PRIu32 " needs %" PRIu64 " MiB of device memory, %" PRIu64
                    " of it in one piece, but %s has %" PRIu64 " MiB and allows %" PRIu64
                    "; choose a larger device with -d, or a smaller exponent",
                    request->exponent, needed / MIB, largest / MIB, device->name.text,
                    device->memory / MIB, device->max_buffer / MIB);
}

typedef struct {
    const engine_request *request;
    device_info device;
    plan_limits limits;
    wish wish;
    bool has_failed, is_final;
    failure *why;
} opening;

static bool prepare(opening *o, const engine_request *request, failure *why) {
    *o = (opening){.request = request, .why = why};
    if (!read_request(request, &o->wish, why) ||
        !find_device(request, o->wish.words, &o->device, why))
        return false;
    o->limits = limits_of(&o->device, request, request->plain_opencl);
    return true;
}

static engine *try_plan(opening *o, const plan_limits *limits, const fft_plan *plan) {
    if (o->is_final) return NULL;
    if (o->has_failed) log_note("%s; trying a safer one", o->why->text);
    bool miscomputed = false;
    engine *e = fft_engine_start(o->request, &o->device, limits, plan, &miscomputed, o->why);
    if (e) return e;
    fail(o->why, "the plan %s does not work on %s: %s", plan_text(plan).text, o->device.name.text,
         o->why->text);
    o->has_failed = true;
    o->is_final = miscomputed && o->request->strict;
    return NULL;
}

static engine *try_form(opening *o, const plan_limits *limits, plan_form form) {
    fft_plan plan = o->wish.given;
    const bool fits = plan.threads ? plan_fits(&plan, limits)
                                   : planner_choose(form, o->wish.words, limits, &plan);
    if (fits) return try_plan(o, limits, &plan);
    if (!o->has_failed) {
        fail_input(o->why,
                   "no such plan of length %s fits in %" PRIu32 " threads and %" PRIu32
                   " KiB of local memory; drop --plan, -threads or --local-memory",
                   length_text(o->wish.words).text, limits->max_threads,
                   limits->local_memory >> 10);
    }
    return NULL;
}

/* From the fastest to the safest. Waiting crawls on a CPU, and a resident plan needs to know how
 * many groups fit on the chip, which only the cap on registers tells. */
static engine *try_forms(opening *o) {
    const plan_limits plain = limits_of(&o->device, o->request, true);
    const bool has_ptx = o->limits.ptx_generation > 0, is_free = !o->wish.form_given;
    engine *e = is_free ? NULL : try_form(o, &o->limits, o->wish.given.form);
    if (!e && is_free && has_ptx) e = try_form(o, &o->limits, PLAN_RESIDENT);
    if (!e && is_free && o->device.is_gpu) e = try_form(o, &o->limits, PLAN_FUSED);
    if (!e && is_free) e = try_form(o, &o->limits, PLAN_PORTABLE);
    if (!e && !o->request->plan && has_ptx) e = try_form(o, &plain, PLAN_PORTABLE);
    return e;
}

static bool find_timed_plan(const opening *o, fft_plan *plan) {
    if (o->wish.form_given || !timed_plan_find(&o->device, &o->limits, o->wish.words, plan))
        return false;
    return o->request->length ? plan_length(plan) == o->wish.words
                              : fft_min_exponent(plan_length(plan)) <= o->request->exponent;
}

/* Before a long job on a GPU, a little of its time goes to finding a better plan. */
static engine *tune_if_worthwhile(opening *o, engine *e) {
    const engine_request *request = o->request;
    const double seconds =
        fmin(TUNING_SHARE * request->squarings_ahead * e->squaring_seconds, MOST_TUNING_SECONDS);
    if (seconds < LEAST_TUNING_SECONDS || !o->device.is_gpu || o->wish.form_given ||
        request->length || request->polite)
        return e;
    log_note("timing some plans of length %s for about %s; the winner will be remembered",
             length_text(o->wish.words).text, duration_text(seconds).text);
    engine_close(e);
    fft_plan best = {0};
    if (!tuner_run(request, &o->device, &o->limits, o->wish.words, seconds, NULL, &best, o->why))
        log_note("tuning: %s", o->why->text);
    o->has_failed = false;
    e = best.threads ? try_plan(o, &o->limits, &best) : NULL;
    return e ? e : try_forms(o);
}

engine *fft_engine_open(const engine_request *request, failure *why) {
    opening o;
    fft_plan timed;
    if (!prepare(&o, request, why)) return NULL;
    engine *e = find_timed_plan(&o, &timed) ? try_plan(&o, &o.limits, &timed) : NULL;
    if (e) return e;
    e = try_forms(&o);
    return e ? tune_if_worthwhile(&o, e) : NULL;
}

bool fft_engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                     label *winner, failure *why) {
    opening o;
    fft_plan best;
    if (request->plan || request->length)
        return fail_input(why, "tuning chooses the plan and the length; drop --plan and -f");
    if (!prepare(&o, request, why)) return false;
    if (!find_timed_plan(&o, &best)) best.threads = 0;
    if (!tuner_run(request, &o.device, &o.limits, o.wish.words, seconds, observer, &best, why))
        return false;
    *winner = plan_text(&best);
    return true;
}
