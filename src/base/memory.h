/* Host memory. These allocations end the program if they fail. */
#pragma once

#include "base/failure.h"

#include <setjmp.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

/* A local variable of an auto_ type, or of Jansson's json_auto_t, is released whenever its block is
 * left. So it needs a value from the start, and a function can return at its first failure. */
#define RELEASED_BY(function) __attribute__((cleanup(function)))

static inline void free_pointer(void *variable) { free(*(void **)variable); }
#define auto_free RELEASED_BY(free_pointer)

/* Has `last_resort`, which must not return, run when an allocation of ours, GMP's or Jansson's
 * fails. */
void memory_on_exhaustion(void (*last_resort)(const failure *why));

/* On this thread, such a failure jumps to `escape` instead. What the thread had allocated is lost.
 */
void memory_set_escape(jmp_buf *escape);

extern const failure OUT_OF_MEMORY;

/* Returns `pointer`, the result of an allocation, if it is not NULL. */
void *must_have(void *pointer) __attribute__((returns_nonnull));

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */

/* Makes room for element number `count` in an array that only this function has ever grown. */
void *grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
