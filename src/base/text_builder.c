#include "base/text_builder.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the text by `size` bytes, and returns where they begin; NULL if there is no room. */
static char *extend(text_builder *builder, size_t size) {
    const size_t needed = builder->size + size + 1;
    if (!builder->has_failed && needed > builder->capacity) {
        builder->capacity = LARGER(needed, 2 * builder->capacity);
        char *longer = realloc(builder->text, builder->capacity);
        if (longer) builder->text = longer;
        builder->has_failed = !longer;
    }
    if (builder->has_failed) return NULL;
    builder->size += size;
    builder->text[builder->size] = '\0';
    return builder->text + builder->size - size;
}

void text_add_list(text_builder *builder, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    const int size = vsnprintf(NULL, 0, format, values);
    if (size < 0) builder->has_failed = true;
    char *end = extend(builder, (size_t)size);
    if (end) vsnprintf(end, (size_t)size + 1, format, again);
    va_end(again);
}

void text_add(text_builder *builder, const char *format, ...) {
    va_list values;
    va_start(values, format);
    text_add_list(builder, format, values);
    va_end(values);
}

void text_add_bytes(text_builder *builder, const void *data, size_t size) {
    char *end = extend(builder, size);
    if (end && size > 0) memcpy(end, data, size);
}

void text_add_string(text_builder *builder, const char *string) {
    text_add_bytes(builder, string, strlen(string));
}

void text_add_char(text_builder *builder, char c) { text_add_bytes(builder, &c, 1); }

char *text_end_or_null(text_builder *builder) {
    if (extend(builder, 0)) return builder->text;
    free(builder->text);
    return NULL;
}

char *text_end(text_builder *builder) { return must_have(text_end_or_null(builder)); }
