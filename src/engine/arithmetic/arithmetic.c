#include "engine/arithmetic/arithmetic.h"

const arithmetic *const ARITHMETICS[] = {&FFT_ARITHMETIC, &NTT_ARITHMETIC, &HYBRID_61_ARITHMETIC,
                                         &HYBRID_92_ARITHMETIC, NULL};

const arithmetic *arithmetic_of(engine_kind kind) {
    for (const arithmetic *const *next = ARITHMETICS; *next; next++) {
        if ((*next)->kind == kind) return *next;
    }
    return ARITHMETICS[0];
}

size_t arithmetic_kinds(bool has_fp64, engine_kind *kinds) {
    size_t count = 0;
    for (const arithmetic *const *next = ARITHMETICS; *next; next++) {
        if (!is_hybrid(*next) && (has_fp64 || !(*next)->needs_fp64)) kinds[count++] = (*next)->kind;
    }
    return count;
}
