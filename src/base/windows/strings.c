#include "platform.h"

#include <stdlib.h>
#include <string.h>

char *strsep(char **rest, const char *separators) {
    char *first = *rest;
    if (first) *rest = strpbrk(first, separators);
    if (*rest) *(*rest)++ = '\0';
    return first;
}

char *strndup(const char *text, size_t most) {
    const size_t size = strnlen(text, most);
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void *memmem(const void *whole, size_t whole_size, const void *part, size_t part_size) {
    if (part_size == 0) return (void *)whole;
    if (part_size > whole_size) return NULL;
    const char *end = (const char *)whole + whole_size - part_size + 1;
    for (const char *at = whole; (at = memchr(at, *(const char *)part, (size_t)(end - at))); at++) {
        if (memcmp(at, part, part_size) == 0) return (void *)at;
    }
    return NULL;
}
