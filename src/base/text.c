#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

label label_of(const char *format, ...) {
    label result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

label duration_text(double seconds) {
    const long whole = lround(fmin(fmax(seconds, 0), 1e12));
    if (whole < 3600) return label_of("%ld:%02ld", whole / 60, whole % 60);
    return label_of("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

label length_text(uint32_t words) {
    if (words == 0 || words % 1024 != 0) return label_of("%" PRIu32, words);
    if (words % (1024 * 1024) != 0) return label_of("%" PRIu32 "K", words >> 10);
    return label_of("%" PRIu32 "M", words >> 20);
}

label hex_text(const uint8_t *bytes, size_t count) {
    label result = {""};
    for (size_t i = 0; i < count && 2 * i + 2 < sizeof result.text; i++)
        snprintf(result.text + 2 * i, 3, "%02x", bytes[i]);
    return result;
}

bool parse_whole(const char *text, uint64_t *value) {
    if (!*text || text[strspn(text, DIGITS)]) return false;
    *value = strtoull(text, NULL, 10);
    return true;
}

bool parse_length(const char *text, uint32_t *words) {
    char *unit = NULL;
    double count = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789.")) return false;
    if (strcasecmp(unit, "K") == 0) {
        count *= 1024;
    } else if (strcasecmp(unit, "M") == 0) {
        count *= 1024 * 1024;
    } else if (*unit) {
        return false;
    }
    if (count > UINT32_MAX || count != floor(count)) return false;
    *words = (uint32_t)count;
    return true;
}

char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) text[--length] = '\0';
    return text;
}

void text_begin(text_builder *builder) {
    builder->stream = must_have(open_memstream(&builder->text, &builder->size));
}

char *text_end(text_builder *builder) {
    const bool incomplete = ferror(builder->stream);
    return must_have(fclose(builder->stream) != 0 || incomplete ? NULL : builder->text);
}
