/* Blurs an image that is not square, and draws it. The bright spot stays where it was. */
#include "opencl.h"

#include <math.h>

enum { WIDTH = 60, HEIGHT = 17, REACH = 5, SIDE = 2 * REACH + 1 };

int main(void) {
    static float image[HEIGHT][WIDTH], bell[SIDE][SIDE];
    image[6][40] = 1;
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++)
            bell[y + REACH][x + REACH] = expf((float)(x * x + y * y) / -8);
    }

    open_device();
    const cllucas_fft_description blur = {.kind = CLLUCAS_FFT_PADDED_CONVOLUTION,
                                          .lengths = {WIDTH, HEIGHT},
                                          .kernel_lengths = {SIDE, SIDE},
                                          .in_place = 1};
    cllucas_fft_error error;
    cllucas_fft_plan *plan = NULL;
    check(cllucas_fft_create(&blur, context, device, &plan, &error), error.message);

    cl_mem data = make_buffer(sizeof image, image), kernel = make_buffer(sizeof bell, bell);
    check(cllucas_fft_convolve(plan, queue, data, kernel, data, 0, NULL, NULL, &error),
          error.message);
    check(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof image, image, 0, NULL, NULL),
          "no result");
    cllucas_fft_destroy(plan);

    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) putchar(" .:-=+*#%@"[lroundf(9 * image[y][x])]);
        putchar('\n');
    }
    return 0;
}
