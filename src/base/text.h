/* Small pieces of text, and numbers as people type and read them. */
#pragma once

#include "base/failure.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A short string that is passed by value, as in puts(duration_text(t).text). */
typedef struct {
    char text[256];
} label;

label label_of(const char *format, ...) PRINTF_LIKE(1);

char *text_of(const char *format, ...) PRINTF_LIKE(1); /* of any length; the caller frees it */

label duration_text(double seconds); /* 0:07, 12:34 or 56:07:08 */
label length_text(uint32_t words);   /* 1280, 72K or 4M */
label hex_text(const uint8_t *bytes, size_t count);

#define DECIMAL_DIGITS "0123456789"

/* Decimal digits and nothing else. A number too large for 64 bits comes back as UINT64_MAX. */
bool parse_whole(const char *text, uint64_t *value);

/* A whole number that may be written as 1500000, 1.5e6 or 1.5M; K, G and T serve too. */
bool parse_count(const char *text, uint64_t *value);

/* A number of words, such as 73728, 72K or 4.5M. */
bool parse_length(const char *text, uint32_t *words);

/* A time such as 90s, 30m, 1.5h, 2d or 1h30m, of a second up to a year. */
bool parse_duration(const char *text, double *seconds);

label size_text(uint64_t bytes); /* 720 kB, 1.5 MB or 17 GB */

/* A number of bytes, such as 500M or 1.5GB; without a letter, of gigabytes. */
bool parse_size(const char *text, uint64_t *size);

/* The same for memory: 8 or 1.5, perhaps with G, GB or GiB after it, which all mean 2^30. */
bool parse_gibibytes(const char *text, uint64_t *bytes);

/* Puts a ? for each byte of a control character, and for each that is not UTF-8. What is left can
 * neither steer a terminal nor spoil JSON. */
void make_printable(char *text);

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* How many bytes at the start of the text are such marks. */
size_t byte_order_marks(const char *text);

/* Makes plain spaces of the no-break spaces that text from a web page has. */
void make_spaces_plain(char *text);

/* Cuts white space off both ends, in place. */
char *trim(char *text);

unsigned long text_crc(const char *text); /* CRC-32, for a short name of a long text */

bool starts_with(const char *text, const char *start);
void replace_all(char *text, char old, char new);

/* Text of any length, built piece by piece. Begin with a zeroed builder. */

typedef struct {
    char *text;
    size_t size, capacity;
    bool has_failed; /* for want of memory */
} text_builder;

void text_add(text_builder *builder, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(text_builder *builder, const char *format, va_list values) VPRINTF_LIKE(2);
void text_add_bytes(text_builder *builder, const void *data, size_t size);

/* Both give the string, which the caller frees. If memory ran out, the first ends the program and
 * the second gives NULL. */
char *text_end(text_builder *builder);
char *text_end_or_null(text_builder *builder);

/* Text as Windows PowerShell's > writes it: UTF-16, with the low byte first. */

#define UTF16_MARK "\xff\xfe"

/* `to` must have room for twice `size`. Both return false if the text is not what it should be. */
bool utf16_decode(const void *from, size_t size, void *to, size_t *new_size);
bool utf16_encode(const void *from, size_t size, void *to, size_t *new_size);
