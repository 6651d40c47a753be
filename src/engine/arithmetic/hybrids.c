#include "engine/arithmetic/hybrids.h"

#include "engine/arithmetic/lengths.h"
#include "engine/arithmetic/ntt.h"

static const double MOST_EXTRA_DATA = 1.25;

const arithmetic *const HYBRIDS[] = {&HYBRID_61_ARITHMETIC, &HYBRID_92_ARITHMETIC, NULL};

uint32_t hybrid_length(const arithmetic *hybrid, const arithmetic *usual, uint32_t words,
                       const engine_request *request) {
    if (hybrid == usual || hybrid->kind != usual->kind || has_fixed_length(request) ||
        request->slots)
        return 0;
    const uint32_t length = length_for(hybrid, request->exponent);
    const double data = (double)length * hybrid->number_bytes / words / usual->number_bytes;
    return length >= request->least_length && data <= MOST_EXTRA_DATA ? length : 0;
}
