#include "base/memory.h"

#include <gmp.h>
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

static void (*on_exhaustion)(const failure *why);

static _Thread_local jmp_buf *own_escape;

const failure OUT_OF_MEMORY = {
    .text = "out of host memory; close other programs, raise the limit on memory, or choose a "
            "smaller exponent"};

void memory_set_escape(jmp_buf *escape) { own_escape = escape; }

void *must_have(void *pointer) {
    static _Thread_local bool is_ending; /* the last resort may need memory too */
    if (pointer) return pointer;
    if (own_escape) longjmp(*own_escape, 1);
    if (on_exhaustion && !is_ending) {
        is_ending = true;
        on_exhaustion(&OUT_OF_MEMORY);
    }
    fprintf(stderr, "cllucas: %s\n", OUT_OF_MEMORY.text);
    _Exit(EXIT_FAILURE);
}

static void *must_allocate(size_t size) { return must_have(malloc(LARGER(size, 1))); }

static void *must_resize(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return must_have(realloc(block, LARGER(size, 1)));
}

void memory_on_exhaustion(void (*last_resort)(const failure *why)) {
    on_exhaustion = last_resort;
    mp_set_memory_functions(must_allocate, must_resize, NULL);
    json_set_alloc_funcs(must_allocate, free);
}

void *allocate(size_t count, size_t size) { return must_have(calloc(LARGER(count, 1), size)); }

void *grow(void *array, size_t count, size_t size) {
    const int full = (count & (count - 1)) == 0; /* the capacity is the next power of two */
    if (!full) return array;
    return must_have(count < SIZE_MAX / 2 / size ? realloc(array, LARGER(2 * count, 1) * size)
                                                 : NULL);
}
