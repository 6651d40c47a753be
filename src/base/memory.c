#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void *must_have(void *pointer) {
    if (!pointer) {
        fputs("cllucas: out of host memory; close other programs or choose a smaller exponent\n",
              stderr);
        _Exit(EXIT_FAILURE);
    }
    return pointer;
}

void *allocate(size_t count, size_t size) { return must_have(calloc(LARGER(count, 1), size)); }

void *grow(void *array, size_t count, size_t size) {
    const int full = (count & (count - 1)) == 0; /* the capacity is the next power of two */
    return full ? must_have(reallocarray(array, LARGER(2 * count, 1), size)) : array;
}
