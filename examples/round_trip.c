/* Takes real data in three dimensions to its spectrum and back. */
#include "opencl.h"

#include <math.h>

enum { WIDTH = 30, HEIGHT = 20, DEPTH = 7, POINTS = WIDTH * HEIGHT * DEPTH };

int main(void) {
    static float before[POINTS], after[POINTS];
    for (int i = 0; i < POINTS; i++) before[i] = sinf((float)i * (float)i);

    open_device();
    const cllucas_fft_description box = {.kind = CLLUCAS_FFT_REAL,
                                         .lengths = {WIDTH, HEIGHT, DEPTH}};
    cllucas_fft_error error;
    cllucas_fft_sizes sizes;
    cllucas_fft_plan *plan = NULL;
    check(cllucas_fft_get_sizes(&box, &sizes, &error), error.message);
    check(cllucas_fft_create(&box, context, device, &plan, &error), error.message);

    cl_mem signal = make_buffer(sizes.signal_bytes, before);
    cl_mem spectrum = make_buffer(sizes.spectrum_bytes, NULL),
           back = make_buffer(sizes.signal_bytes, NULL);
    check(cllucas_fft_forward(plan, queue, &signal, &spectrum, 0, NULL, NULL, &error),
          error.message);
    check(cllucas_fft_inverse(plan, queue, &spectrum, &back, 0, NULL, NULL, &error), error.message);
    check(clEnqueueReadBuffer(queue, back, CL_TRUE, 0, sizeof after, after, 0, NULL, NULL),
          "no result");
    cllucas_fft_destroy(plan);

    int wrong = 0;
    for (int i = 0; i < POINTS; i++) wrong += !(fabsf(after[i] - before[i]) < 1e-5f);
    printf("%d of %d points came back within 0.00001\n", POINTS - wrong, POINTS);
    return wrong > 0;
}
