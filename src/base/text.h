/* Small pieces of text, and numbers as people type and read them. */
#ifndef CLLUCAS_BASE_TEXT_H
#define CLLUCAS_BASE_TEXT_H

#include "base/text_builder.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A short string that is passed by value, as in puts(duration_text(t).text). */
typedef struct {
    char text[256];
} label;

label label_of(const char *format, ...) PRINTF_LIKE(1);

label duration_text(double seconds); /* 0:07, 12:34 or 56:07:08 */
label length_text(uint32_t words);   /* 1280, 72K or 4M */
label hex_text(const uint8_t *bytes, size_t count);

/* Decimal digits and nothing else. A number too large for 64 bits comes back as UINT64_MAX. */
bool parse_whole(const char *text, uint64_t *value);

/* A whole number that may be written as 1500000, 1.5e6 or 1.5M; K, G and T serve too. */
bool parse_count(const char *text, uint64_t *value);

/* A number of words, such as 73728, 72K or 4.5M. */
bool parse_length(const char *text, uint32_t *words);

label size_text(uint64_t bytes); /* 720 kB, 1.5 MB or 17 GB */

/* A number of bytes, such as 500M or 1.5GB; without a letter, of gigabytes. */
bool parse_size(const char *text, uint64_t *bytes);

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

#endif
