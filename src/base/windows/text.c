#include "base/text.h"
#include "base/path.h"
#include "base/windows/api.h"
#include "platform.h"

#include <stdlib.h>
#include <string.h>

bool utf16_decode(const void *from, size_t size, void *to, size_t *new_size) {
    *new_size = (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, from, (int)size / 2, to,
                                            2 * (int)size, NULL, NULL);
    return size % 2 == 0 && (*new_size > 0 || size == 0);
}

bool utf16_encode(const void *from, size_t size, void *to, size_t *new_size) {
    *new_size = 2 * (size_t)MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, (int)size, to,
                                                (int)size);
    return *new_size > 0 || size == 0;
}

/* No name holds a double quote. A backslash before the last one would hide it. */
path path_for_shell(const char *name) {
    return path_of("\"%s%s\"", name, *path_last_part(name) ? "" : ".");
}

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
