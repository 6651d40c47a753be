#include "base/text.h"
#include "base/path.h"

#include <iconv.h>
#include <stdint.h>

static bool convert(const char *old_code, const char *new_code, const void *from, size_t size,
                    void *to, size_t *new_size) {
    iconv_t converter = iconv_open(new_code, old_code);
    if ((intptr_t)converter == -1) return false;
    char *in = (char *)from, *out = to;
    const bool is_converted = iconv(converter, &in, &size, &out, &(size_t){2 * size}) != SIZE_MAX;
    *new_size = (size_t)(out - (char *)to);
    iconv_close(converter);
    return is_converted;
}

bool utf16_decode(const void *from, size_t size, void *to, size_t *new_size) {
    return convert("UTF-16LE", "UTF-8", from, size, to, new_size);
}

bool utf16_encode(const void *from, size_t size, void *to, size_t *new_size) {
    return convert("UTF-8", "UTF-16LE", from, size, to, new_size);
}

path path_for_shell(const char *name) {
    path quoted = {"'"};
    for (; *name; name++)
        quoted =
            *name == '\'' ? path_of("%s'\\''", quoted.text) : path_of("%s%c", quoted.text, *name);
    return path_of("%s'", quoted.text);
}
