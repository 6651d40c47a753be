/* Text as Windows PowerShell's > writes it: UTF-16, with the low byte first. */
#ifndef CLLUCAS_BASE_UTF16_H
#define CLLUCAS_BASE_UTF16_H

#include <stdbool.h>
#include <stddef.h>

#define UTF16_MARK "\xff\xfe"

/* `to` must have room for twice `size`. Both return false if the text is not what it should be. */
bool utf16_decode(const void *from, size_t size, void *to, size_t *new_size);
bool utf16_encode(const void *from, size_t size, void *to, size_t *new_size);

#endif
