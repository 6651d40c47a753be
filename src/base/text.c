#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

label label_of(const char *format, ...) {
    label result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

char *text_of(const char *format, ...) {
    text_builder whole = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&whole, format, values);
    va_end(values);
    return text_end(&whole);
}

label duration_text(double seconds) {
    const long long whole = llround(fmin(fmax(seconds, 0), 1e12));
    if (whole < 3600) return label_of("%lld:%02lld", whole / 60, whole % 60);
    return label_of("%lld:%02lld:%02lld", whole / 3600, whole / 60 % 60, whole % 60);
}

label length_text(uint32_t words) {
    if (words == 0 || words % 1024 != 0) return label_of("%u", words);
    if (words % (1024 * 1024) != 0) return label_of("%uK", words >> 10);
    return label_of("%uM", words >> 20);
}

label hex_text(const uint8_t *bytes, size_t count) {
    label result = {""};
    for (size_t i = 0; i < count && 2 * i + 2 < sizeof result.text; i++)
        snprintf(result.text + 2 * i, 3, "%02x", bytes[i]);
    return result;
}

bool parse_whole(const char *text, uint64_t *value) {
    if (!*text || text[strspn(text, DECIMAL_DIGITS)]) return false;
    *value = strtoull(text, NULL, 10);
    return true;
}

/* The letters of the units, each for one more power of 1000 or of 1024. */
static const char UNITS[] = "KMGT";

/* Reads a number that is written with these characters, and the spaces after it. Returns what
 * follows, or NULL if there is no such number. */
static const char *read_number(const char *text, const char *characters, double *value) {
    char *rest = NULL;
    *value = strtod(text, &rest);
    return rest > text && rest == text + strspn(text, characters) ? rest + strspn(rest, " ") : NULL;
}

/* Moves past a unit's letter, if there is one, and returns what that multiplies by. */
static double take_unit(const char **text, double base) {
    const char *unit = **text ? strchr(UNITS, toupper((unsigned char)**text)) : NULL;
    if (!unit) return 1;
    ++*text;
    return pow(base, (double)(unit - UNITS + 1));
}

bool parse_length(const char *text, uint32_t *words) {
    double count = 0;
    const char *rest = read_number(text, DECIMAL_DIGITS ".", &count);
    if (rest) count *= take_unit(&rest, 1024);
    if (!rest || *rest || count > UINT32_MAX || count != floor(count)) return false;
    *words = (uint32_t)count;
    return true;
}

bool parse_duration(const char *text, double *seconds) {
    static const struct {
        const char *name;
        double seconds;
    } NAMES[] = {{"seconds", 1},  {"secs", 1},   {"minutes", 60}, {"mins", 60},
                 {"hours", 3600}, {"hrs", 3600}, {"days", 86400}};
    *seconds = 0;
    while (*text) {
        double count = 0, unit = 0;
        if (!(text = read_number(text, DECIMAL_DIGITS ".", &count))) return false;
        const size_t size = strcspn(text, DECIMAL_DIGITS " ");
        for (size_t i = 0; size > 0 && i < COUNT_OF(NAMES); i++) {
            if (strncasecmp(text, NAMES[i].name, size) == 0) unit = NAMES[i].seconds;
        }
        if (unit == 0) return false;
        *seconds += count * unit;
        text += size + strspn(text + size, " ");
    }
    return *seconds >= 1 && *seconds <= 366 * 86400;
}

label size_text(uint64_t bytes) {
    double count = (double)bytes / 1000;
    const char *unit = "kMGT";
    for (; count >= 999.5 && unit[1]; unit++) count /= 1000;
    return label_of("%.*f %cB", count < 9.95, count, *unit);
}

bool parse_count(const char *text, uint64_t *value) {
    double count = 0;
    const char *rest = read_number(text, DECIMAL_DIGITS ".eE+", &count);
    if (!rest || !isdigit((unsigned char)*text)) return false;
    count *= take_unit(&rest, 1000);
    *value = (uint64_t)fmin(round(count), 0x1p62);
    return !*rest && (isinf(count) || fabs(count - round(count)) < 1e-3);
}

bool parse_size(const char *text, uint64_t *size) {
    double count = 0;
    const char *rest = read_number(text, DECIMAL_DIGITS ".", &count);
    if (!rest) return false;
    const double unit = *rest ? take_unit(&rest, 1000) : 1e9;
    *size = (uint64_t)fmin(count * unit, 0x1p62);
    return unit > 1 && (!*rest || strcasecmp(rest, "B") == 0);
}

bool parse_gibibytes(const char *text, uint64_t *bytes) {
    double count = 0;
    const char *unit = read_number(text, DECIMAL_DIGITS ".", &count);
    if (!unit) return false;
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
    while (starts_with(text + size, BYTE_ORDER_MARK)) size += strlen(BYTE_ORDER_MARK);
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

unsigned long text_crc(const char *text) { return crc32_z(0, (const Bytef *)text, strlen(text)); }

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

void replace_all(char *text, char old, char new) {
    while ((text = strchr(text, old))) *text++ = new;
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

char *text_end_or_null(text_builder *builder) {
    if (extend(builder, 0)) return builder->text;
    free(builder->text);
    return NULL;
}

char *text_end(text_builder *builder) { return must_have(text_end_or_null(builder)); }
