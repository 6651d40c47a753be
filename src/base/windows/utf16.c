#include "base/utf16.h"

#include "base/windows/api.h"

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
