#include "fft/trial.h"

#include "base/clock.h"
#include "fft/reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double TIMED_SECONDS = 0.1;

typedef struct {
    session session;
    cllucas_fft_plan *plan;
    cl_mem input, output;
    bool is_double;
    size_t points, item_bytes, batch;
    char *host; /* the whole batch */
} rig;

static precise_number host_point(const rig *r, size_t i) {
    const double *doubles = (const void *)r->host;
    const float *floats = (const void *)r->host;
    return r->is_double ? doubles[2 * i] + doubles[2 * i + 1] * I
                        : floats[2 * i] + floats[2 * i + 1] * I;
}

/* Every item is the same, so that one reference serves for all. */
static void fill_input(rig *r) {
    uint64_t state = 1;
    for (size_t i = 0; i < 2 * r->points; i++) {
        state = state * UINT64_C(6364136223846793005) + 1; /* a linear congruential generator */
        const double value = (double)(state >> 11) * 0x1p-52 - 1;
        if (r->is_double) {
            ((double *)(void *)r->host)[i] = value;
        } else {
            ((float *)(void *)r->host)[i] = (float)value;
        }
    }
    for (size_t item = 1; item < r->batch; item++)
        memcpy(r->host + item * r->item_bytes, r->host, r->item_bytes);
}

static bool time_transforms(rig *r, double *seconds, failure *why) {
    cllucas_fft_error error;
    for (int count = 1, rounds = 0;; count *= 4, rounds++) {
        const double start = clock_seconds();
        for (int i = 0; i < count; i++) {
            if (cllucas_fft_forward(r->plan, r->session.queue, &r->input, &r->output, 0, NULL, NULL,
                                    &error))
                return fail(why, "%s", error.message);
        }
        session_finish(&r->session);
        *seconds = (clock_seconds() - start) / count;
        /* The first round may include the driver's last steps of building. */
        if (r->session.failed || (rounds > 0 && *seconds * count > TIMED_SECONDS)) return true;
    }
}

/* That of the worst item. One that is the same as the item before need not be measured again. */
static double worst_error(const rig *r, const precise_number *exact) {
    double worst = 0;
    for (size_t item = 0; item < r->batch; item++) {
        const char *bytes_of_item = r->host + item * r->item_bytes;
        if (item > 0 && memcmp(bytes_of_item, bytes_of_item - r->item_bytes, r->item_bytes) == 0)
            continue;
        long double wrong = 0, whole = 0;
        for (size_t i = 0; i < r->points; i++) {
            const precise_number difference = host_point(r, item * r->points + i) - exact[i];
            wrong += creall(difference * conjl(difference));
            whole += creall(exact[i] * conjl(exact[i]));
        }
        const double error =
            (double)sqrtl(wrong / whole) / (r->is_double ? DBL_EPSILON : FLT_EPSILON);
        worst = isnan(error) ? INFINITY : fmax(worst, error);
    }
    return worst;
}

static bool measure(rig *r, const size_t lengths[3], trial *result, failure *why) {
    session *s = &r->session;
    const size_t size = r->batch * r->item_bytes;
    auto_free precise_number *exact = allocate(r->points, sizeof *exact);
    auto_free char *host = allocate(size, 1);
    r->host = host;
    fill_input(r);
    for (size_t i = 0; i < r->points; i++) exact[i] = host_point(r, i);
    reference_dft(exact, lengths);

    r->input = session_buffer(s, size, r->host);
    r->output = session_buffer(s, size, NULL);
    const bool timed = s->failed || time_transforms(r, &result->seconds, why);
    session_read(s, r->host, r->output, size);
    session_finish(s);
    const double points = (double)r->points;
    result->gigaflops = 5 * points * log2(points) * (double)r->batch / result->seconds / 1e9;
    result->error = worst_error(r, exact);
    return timed && (!s->failed || fail(why, "%s", s->why.text));
}

bool trial_run(const device_info *device, cllucas_fft_description shape, size_t batch_bytes,
               trial *result, failure *why) {
    cllucas_fft_error error;
    cllucas_fft_sizes item;
    if (cllucas_fft_get_sizes(&shape, &item, &error)) return fail_input(why, "%s", error.message);
    rig r = {.is_double = shape.precision == CLLUCAS_FFT_DOUBLE, .item_bytes = item.signal_bytes};
    r.points = r.item_bytes / (r.is_double ? sizeof(cl_double2) : sizeof(cl_float2));
    r.batch = shape.batch = DIVIDE_UP(batch_bytes, r.item_bytes);
    *result = (trial){.batch = r.batch};

    session_open(&r.session, device);
    const bool measured =
        (!r.session.failed || fail(why, "%s", r.session.why.text)) &&
        (!cllucas_fft_create(&shape, r.session.context, device->id, &r.plan, &error) ||
         fail(why, "%s", error.message)) &&
        measure(&r, shape.lengths, result, why);
    cllucas_fft_destroy(r.plan);
    session_close(&r.session);
    return measured;
}
