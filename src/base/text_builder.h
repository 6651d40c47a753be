/* Text of any length, built piece by piece. Begin with a zeroed builder. */
#ifndef CLLUCAS_BASE_TEXT_BUILDER_H
#define CLLUCAS_BASE_TEXT_BUILDER_H

#include "base/failure.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    char *text;
    size_t size, capacity;
    bool has_failed; /* for want of memory */
} text_builder;

void text_add(text_builder *builder, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(text_builder *builder, const char *format, va_list values) VPRINTF_LIKE(2);
void text_add_string(text_builder *builder, const char *string);
void text_add_char(text_builder *builder, char c);
void text_add_bytes(text_builder *builder, const void *data, size_t size);

/* Both give the string, which the caller frees. If memory ran out, the first ends the program and
 * the second gives NULL. */
char *text_end(text_builder *builder);
char *text_end_or_null(text_builder *builder);

#endif
