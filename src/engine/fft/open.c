#include "engine/fft/open.h"

#include "base/log.h"
#include "base/memory.h"
#include "engine/fft/fft_engine.h"
#include "engine/fft/lengths.h"
#include "engine/fft/planner.h"

#include <inttypes.h>

enum {
    MIB = 1 << 20,
    BYTES_PER_WORD = 40, /* two spectra and a few registers, with their carries and tables */
    NVIDIA_UNIT_REGISTERS = 65536,
    NVIDIA_REPORTED_LOCAL_MEMORY = 48 << 10,
    CPU_LOCAL_MEMORY = 128 << 10, /* a tile should stay in a core's own cache */
    CPU_THREADS = 256,
};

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
    const size_t threads = request->max_threads ? request->max_threads
                           : device->is_gpu     ? SIZE_MAX
                                                : CPU_THREADS;
    return (plan_limits){.units = device->compute_units,
                         .max_threads = (uint32_t)SMALLER(device->max_threads, threads),
                         .local_memory = (uint32_t)local,
                         .unit_local_memory = (uint32_t)device->unit_local_memory,
                         .unit_registers = use_ptx ? NVIDIA_UNIT_REGISTERS : 0,
                         .is_gpu = device->is_gpu,
                         .use_ptx = use_ptx};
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

static bool shape_plan(const wish *w, plan_form form, const plan_limits *limits, fft_plan *plan,
                       failure *why) {
    *plan = w->given;
    if (plan->threads ? plan->threads <= limits->max_threads &&
                            room_fits(plan_room(plan), plan->groups_per_unit, limits)
                      : planner_choose(form, w->words, limits, plan))
        return true;
    return fail_input(why,
                      "no such plan of length %s fits in %" PRIu32 " threads and %" PRIu32
                      " KiB of local memory; drop --plan, -threads or --local-memory",
                      length_text(w->words).text, limits->max_threads, limits->local_memory >> 10);
}

engine *fft_engine_open(const engine_request *request, failure *why) {
    wish w;
    device_info device;
    if (!read_request(request, &w, why) || !find_device(request, w.words, &device, why))
        return NULL;

    /* From the fastest to the safest. Waiting crawls on a CPU, and a resident plan needs to know
     * how many groups fit on the chip, which only the cap on registers tells. */
    const plan_limits full = limits_of(&device, request, request->plain_opencl);
    const plan_limits plain = limits_of(&device, request, true);
    const struct {
        plan_form form;
        const plan_limits *limits;
        bool worth_trying;
    } attempts[] = {
        {w.given.form, &full, w.form_given},
        {PLAN_RESIDENT, &full, !w.form_given && full.unit_registers},
        {PLAN_FUSED, &full, !w.form_given && device.is_gpu},
        {PLAN_PORTABLE, &full, !w.form_given},
        {PLAN_PORTABLE, &plain, !request->plan && full.use_ptx},
    };
    bool failed_before = false;
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        fft_plan plan;
        const failure earlier = *why;
        if (!attempts[i].worth_trying) continue;
        if (!shape_plan(&w, attempts[i].form, attempts[i].limits, &plan, why)) {
            if (failed_before) *why = earlier;
            continue;
        }
        if (failed_before) log_note("%s; trying a safer one", earlier.text);
        bool miscomputed = false;
        engine *e =
            fft_engine_start(request, &device, attempts[i].limits, &plan, &miscomputed, why);
        if (e) return e;
        fail(why, "the plan %s does not work on %s: %s", plan_text(&plan).text, device.name.text,
             why->text);
        failed_before = true;
        if (miscomputed && request->strict) break;
    }
    return NULL;
}
