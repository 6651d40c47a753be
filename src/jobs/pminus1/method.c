#include "jobs/pminus1/method.h"

void power_of_base(computation *work, unsigned reg, uint64_t a, uint64_t b, uint64_t c) {
    engine *e = work->engine;
    AUTO_INTEGER(exponent);
    mpz_set(exponent, MPZ_OF(a));
    mpz_mul(exponent, exponent, MPZ_OF(b));
    mpz_mul(exponent, exponent, MPZ_OF(c));
    if (mpz_sgn(exponent) == 0) {
        mpz_set_ui(exponent, 1);
        e->ops->load(e, reg, exponent);
    } else {
        e->ops->copy(e, reg, BASE);
    }
    for (mp_bitcnt_t bit = (mp_bitcnt_t)mpz_sizeinbase(exponent, 2) - 1;
         bit-- > 0 && computation_step(work, 0);) {
        e->ops->square(e, reg, 1);
        if (mpz_tstbit(exponent, bit)) e->ops->multiply(e, reg, BASE);
    }
}

void chirp_start(computation *work, chirp h, uint64_t c, uint64_t first, uint64_t stride) {
    power_of_base(work, h.ratio, c, stride, 2 * stride);
    work->engine->factoring->store(work->engine, h.growth, h.ratio);
    power_of_base(work, h.ratio, c, stride, 2 * first + stride);
    power_of_base(work, h.value, c, first, first);
}

void chirp_take(engine *e, chirp h, uint32_t slot) {
    const uint32_t ratio = 0;
    e->factoring->multiply_by_stored(e, h.ratio, h.growth, NO_SLOT, ratio);
    e->factoring->multiply_by_stored(e, h.value, ratio, NO_SLOT, slot);
}
