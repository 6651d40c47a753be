/* The FFT library's accuracy and speed, on the usual shapes or on those that follow. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/each_device.h"
#include "fft/library/shapes.h"
#include "fft/trial.h"
#include "opencl/choice.h"

#include <math.h>
#include <string.h>

enum { GPU_BATCH_BYTES = 256 << 20, CPU_BATCH_BYTES = 4 << 20 };

static const char *const USUAL_SHAPES[] = {
    "64", "1024", "16384", "1048576", "1024x512", "32x2048", "4096x64", "128x128x128", "64x32x16"};

static bool read_shape(const char *text, cllucas_fft_description *shape, failure *why) {
    label copy = label_of("%s", text);
    char *rest = copy.text;
    *shape = (cllucas_fft_description){0};
    bool valid = true;
    for (size_t axis = 0; valid && rest; axis++) {
        uint32_t length = 0;
        valid = axis < 3 && parse_length(strsep(&rest, "xX"), &length) && length > 0;
        if (valid) shape->lengths[axis] = length;
    }
    if (!valid)
        return fail_input(why, "'%.40s' is no shape; give up to three lengths, as in 1024x512",
                          text);
    cllucas_fft_error error;
    return !cllucas_fft_get_sizes(shape, &(cllucas_fft_sizes){0}, &error) ||
           fail_input(why, "the shape %.40s will not do: %s", text, error.message);
}

/* The errors of the stages are independent, so they add up as the root of their number. A sound
 * device stays well below this. Odd radices round more. Bluestein's method takes three longer FFTs,
 * and axes of one length share the errors of its tables. Sums stay within the same limit. */
static double error_limit(const cllucas_fft_description *shape) {
    double stages = 0;
    for (size_t axis = 0; axis < 3 && shape->lengths[axis]; axis++) {
        const double length = (double)shape->lengths[axis];
        const bool is_power_of_two = __builtin_popcountll(shape->lengths[axis]) == 1;
        stages += !is_fast_length((int)length) ? 8 * log2(4 * length)
                                               : (is_power_of_two ? 1 : 2) * log2(length);
    }
    return 0.47 * sqrt(fmax(stages, 6));
}

/* Counts a row that is bad. Fails only if it could not be measured. */
static bool test_shape(const device_info *device, const char *name, cllucas_fft_description shape,
                       unsigned *bad, failure *why) {
    const size_t batch_bytes =
        device->is_gpu ? SMALLER(GPU_BATCH_BYTES, device->memory / 8) : CPU_BATCH_BYTES;
    trial t;
    if (!trial_run(device, shape, batch_bytes, &t, why)) return false;
    const bool good = t.error <= error_limit(&shape);
    *bad += !good;
    log_output("%-14s %-9s %8zu %12.1f %10.1f %8.2f %6.2f  %s", name,
               shape.precision == CLLUCAS_FFT_DOUBLE ? "double" : "single", t.batch,
               t.seconds * 1e6, t.gigaflops, t.error, error_limit(&shape), good ? "ok" : "FAILED");
    return true;
}

typedef struct {
    const char *const *names;
    size_t count;
} shape_list;

static bool test_device(const invocation *run, engine_request request, void *shapes, failure *why) {
    (void)run;
    const char *const *names = ((const shape_list *)shapes)->names;
    const size_t count = ((const shape_list *)shapes)->count;
    cllucas_fft_description shape;
    device_info device;
    if (!device_find(request.preferences.device, false, &device, why)) return false;

    log_output("FFT test of %s", device.name.text);
    log_output("%-14s %-9s %8s %12s %10s %8s %6s  %s", "shape", "precision", "batch", "us/batch",
               "GFlop/s", "error", "limit", "result");
    unsigned bad = 0;
    for (size_t i = 0; i < count && read_shape(names[i], &shape, why); i++) {
        if (!test_shape(&device, names[i], shape, &bad, why)) return false;
        shape.precision = CLLUCAS_FFT_DOUBLE;
        if (device.has_fp64 && !test_shape(&device, names[i], shape, &bad, why)) return false;
    }
    if (bad)
        return fail(why, "FFT test FAILED in %u rows; do not trust this device or its driver", bad);
    log_output("FFT test passed.");
    return true;
}

bool command_fft_test(invocation *run, failure *why) {
    shape_list shapes = {USUAL_SHAPES, COUNT_OF(USUAL_SHAPES)};
    if (run->rest.count)
        shapes = (shape_list){(const char *const *)run->rest.words, run->rest.count};
    for (size_t i = 0; i < shapes.count; i++) {
        if (!read_shape(shapes.names[i], &(cllucas_fft_description){0}, why)) return false;
    }
    stop_allow_failure("the FFT test");
    return check_each_device(run, false, test_device, &shapes, why);
}
