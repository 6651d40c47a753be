#include "fft/library/tables.h"

#include "fft/butterflies.h"
#include "opencl/api.h"

typedef struct {
    void *tables; /* NULL to count only */
    bool is_double;
    size_t next;
} writer;

static void put_number(writer *w, long double x, long double y) {
    const size_t at = w->next++;
    if (!w->tables) return;
    if (w->is_double) {
        ((cl_double2 *)w->tables)[at] = (cl_double2){{(double)x, (double)y}};
    } else {
        ((cl_float2 *)w->tables)[at] = (cl_float2){{(float)x, (float)y}};
    }
}

static void put_root(writer *w, uint64_t k, uint64_t n) {
    const precise_root root = w->tables ? root_of_unity(k, n) : (precise_root){0};
    put_number(w, root.cosine, root.sine);
}

/* One block's entries for term i, as kernels/library/sums.cl reads them. A DFT's input 0 is in its
 * sum twice, and a DCT-I counts all but its first and last inputs twice. */
static void put_block(writer *w, const pass *p, uint64_t i, uint64_t block) {
    const uint64_t radix = (uint64_t)p->radices[p->stages - 1];
    const bool is_dct = p->sums == SUMS_OF_DCT;
    const long double weight = (is_dct ? 2 : 1) * (i == 0 ? 0.5L : 1);
    precise_root roots[SUM_BLOCK];
    for (uint64_t j = 0; j < SUM_BLOCK; j++) {
        const uint64_t h = block + j * (uint64_t)pass_blocks(p);
        roots[j] = root_of_unity(i * h, is_dct ? radix - 1 : radix);
    }
    for (int j = 0; j < SUM_BLOCK; j += is_dct ? 2 : 1)
        put_number(w, weight * roots[j].cosine,
                   weight * (is_dct ? roots[j + 1].cosine : roots[j].sine));
}

static void put_matrices(writer *w, const pass *p) {
    for (int i = 0; i < pass_terms(p); i++) {
        for (int block = 0; block < pass_blocks(p); block++)
            put_block(w, p, (uint64_t)i, (uint64_t)block);
    }
}

/* As kernels/library/stages.cl reads them. Every stage has at least the factors for i = 1. */
static void put_twiddles(writer *w, const pass *p) {
    const uint64_t before = (uint64_t)p->before;
    uint64_t earlier = 1;
    for (int s = 0; s < p->stages; s++) {
        const uint64_t radix = (uint64_t)p->radices[s];
        const bool takes_all = is_summed(p, s);
        for (uint64_t i = takes_all ? 0 : 1; i == 1 || i < radix; i += takes_all ? 1 : i) {
            for (uint64_t k = 0; k < before; k++) put_root(w, k * i, before * earlier * radix);
            for (uint64_t k = 0; k < earlier; k++) put_root(w, k * i, earlier * radix);
        }
        earlier *= radix;
    }
    if (p->sums) put_matrices(w, p);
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
