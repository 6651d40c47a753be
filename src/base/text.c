#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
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
    const long long whole = llround(fmin(fmax(seconds, 0), 1e12));
    if (whole < 3600) return label_of("%lld:%02lld", whole / 60, whole % 60);
    return label_of("%lld:%02lld:%02lld", whole / 3600, whole / 60 % 60, whole % 60);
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

/* Reads digits with at most a decimal point, and returns what follows them; NULL if there are none.
 */
static const char *read_decimal(const char *text, double *value) {
    char *rest = NULL;
    *value = strtod(text, &rest);
    return rest > text && rest == text + strspn(text, "0123456789.") ? rest : NULL;
}

bool parse_length(const char *text, uint32_t *words) {
    double count = 0;
    const char *unit = read_decimal(text, &count);
    if (!unit) return false;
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

static const char SIZE_UNITS[] = "kMGT";

label size_text(uint64_t bytes) {
    double count = (double)bytes / 1000;
    const char *unit = SIZE_UNITS;
    for (; count >= 999.5 && unit[1]; unit++) count /= 1000;
    return label_of("%.*f %cB", count < 9.95, count, *unit);
}

bool parse_count(const char *text, uint64_t *value) {
    char *unit = NULL;
    double count = strtod(text, &unit);
    if (!isdigit((unsigned char)*text) || unit > text + strspn(text, "0123456789.eE+"))
        return false;
    unit += strspn(unit, " ");
    for (const char *known = SIZE_UNITS; *known && *unit; known++) {
        count *= 1000;
        if (toupper(*known) != toupper((unsigned char)*unit)) continue;
        unit++;
        break;
    }
    *value = (uint64_t)fmin(round(count), 0x1p62);
    return !*unit && (isinf(count) || fabs(count - round(count)) < 1e-3);
}

bool parse_size(const char *text, uint64_t *bytes) {
    double count = 0;
    const char *unit = read_decimal(text, &count);
    if (!unit) return false;
    unit += strspn(unit, " ");
    for (const char *known = SIZE_UNITS; *known; known++) {
        count *= 1000;
        if (toupper(*known) != (*unit ? toupper((unsigned char)*unit) : 'G')) continue;
        *bytes = (uint64_t)fmin(count, 0x1p62);
        return !*unit || !unit[1] || strcasecmp(unit + 1, "B") == 0;
    }
    return false;
}

bool parse_gibibytes(const char *text, uint64_t *bytes) {
    double count = 0;
    const char *unit = read_decimal(text, &count);
    if (!unit) return false;
    unit += strspn(unit, " ");
    *bytes = (uint64_t)fmin(count * 0x1p30, 0x1p62);
    return !*unit || strcasecmp(unit, "G") == 0 || strcasecmp(unit, "GB") == 0 ||
           strcasecmp(unit, "GiB") == 0;
}

/* The bytes in the UTF-8 character at `text`; 0 if it is a control character or none at all. */
static size_t printable_size(const unsigned char *text) {
    static const uint32_t LEAST_OF_SIZE[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*text < 0x80) return !iscntrl(*text);
    const size_t size = (size_t)__builtin_clz((uint32_t)(uint8_t) ~*text << 24 | 1);
    if (size < 2 || size > 4) return 0;
    uint32_t code = *text & 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        if (text[i] >> 6 != 2) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool is_surrogate = code >> 11 == 0xd800 >> 11;
    return code >= LEAST_OF_SIZE[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

void make_printable(char *text) {
    while (*text) {
        const size_t size = printable_size((const unsigned char *)text);
        if (size == 0) *text = '?';
        text += LARGER(size, 1);
    }
}

size_t byte_order_marks(const char *text) {
    size_t size = 0;
    while (strncmp(text + size, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        size += strlen(BYTE_ORDER_MARK);
    return size;
}

void make_spaces_plain(char *text) {
    while ((text = strstr(text, NO_BREAK_SPACE))) memset(text, ' ', strlen(NO_BREAK_SPACE));
}

char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) text[--length] = '\0';
    return text;
}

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
