#include "fft/library/tables.h"

#include "fft/butterflies.h"
#include "opencl/api.h"

typedef struct {
    void *tables; /* NULL to count only */
    bool is_double;
    size_t next;
} writer;

static void put_root(writer *w, uint64_t k, uint64_t n) {
    const size_t at = w->next++;
    if (!w->tables) return;
    const precise_root root = root_of_unity(k, n);
    if (w->is_double) {
        ((cl_double2 *)w->tables)[at] = (cl_double2){{(double)root.cosine, (double)root.sine}};
    } else {
        ((cl_float2 *)w->tables)[at] = (cl_float2){{(float)root.cosine, (float)root.sine}};
    }
}

/* As kernels/library/stages.cl reads them. Every stage has at least the factors for i = 1. */
static void put_twiddles(writer *w, const pass *p) {
    const uint64_t before = (uint64_t)p->before;
    uint64_t earlier = 1;
    for (int s = 0; s < p->stages; s++) {
        const uint64_t radix = (uint64_t)p->radices[s];
        for (uint64_t i = 1; i == 1 || i < radix; i *= 2) {
            for (uint64_t k = 0; k < before; k++) put_root(w, k * i, before * earlier * radix);
            for (uint64_t k = 0; k < earlier; k++) put_root(w, k * i, earlier * radix);
        }
        earlier *= radix;
    }
}

size_t twiddle_count(const pass *p) {
    writer counter = {0};
    put_twiddles(&counter, p);
    return counter.next;
}

size_t twiddles_fill(const pass *p, void *tables, bool is_double) {
    writer w = {tables, is_double, (size_t)p->twiddles};
    put_twiddles(&w, p);
    return w.next;
}

void chirp_fill(int length, int start, void *tables, bool is_double) {
    writer w = {tables, is_double, (size_t)start};
    for (uint64_t n = 0; n < (uint64_t)length; n++) put_root(&w, n * n, 2 * (uint64_t)length);
}
