#include "job/results_file.h"

#include <string.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 20, REMEMBERED_BYTES = 256 };

/* A result's keys and figures are ASCII, which UTF-16 only pads with zero bytes. So without those,
 * a line reads the same in either code, even in a file that has both. */
static void take_line(char *line, size_t size, result_taker *take, void *context) {
    size_t kept = strnlen(line, size);
    for (size_t i = kept; i < size; i++) {
        if (line[i]) line[kept++] = line[i];
    }
    line[kept] = '\0';
    char *text = strchr(trim(line), '{');
    if (text && kept < size) make_printable(text);
    if (text) take(context, text);
}

/* Returns how many bytes are done with. An unfinished line is taken only at the end of the file. */
static size_t take_lines(bytes piece, result_taker *take, void *context) {
    char *data = (char *)piece.data;
    size_t done = 0;
    for (const char *end = NULL; (end = memchr(data + done, '\n', piece.size - done));
         done = (size_t)(end - data) + 1)
        take_line(data + done, (size_t)(end - data) - done, take, context);
    if (piece.size < PIECE_BYTES) take_line(data + done, piece.size - done, take, context);
    return done == 0 && piece.size == PIECE_BYTES ? piece.size : done;
}

bool results_scan(const char *file, uint64_t *offset, result_taker *take, void *context,
                  failure *why) {
    for (bool is_full = !file_is_missing(file); is_full;) {
        auto_bytes piece = {0};
        if (!file_read_part(file, *offset, PIECE_BYTES, &piece, why)) return false;
        *offset += take_lines(piece, take, context);
        is_full = piece.size == PIECE_BYTES;
    }
    return true;
}

static bool crc_before(const char *file, uint64_t offset, uint32_t *crc, failure *why) {
    const size_t size = SMALLER(offset, REMEMBERED_BYTES);
    auto_bytes last = {0};
    if (!file_read_part(file, offset - size, size, &last, why)) return false;
    *crc = (uint32_t)crc32_z(0, last.data, last.size);
    return true;
}

bool results_follow(results_reader *reader, const char *file, result_taker *take, void *context,
                    failure *why) {
    const uint64_t version = file_version(file);
    uint32_t crc = 0;
    if (version ? version == reader->version : file_is_missing(file)) return true;
    if (!crc_before(file, reader->offset, &crc, why)) return false;
    if (crc != reader->last_bytes_crc) reader->offset = 0;
    if (!results_scan(file, &reader->offset, take, context, why) ||
        !crc_before(file, reader->offset, &reader->last_bytes_crc, why))
        return false;
    reader->version = version;
    return true;
}

bool results_size(const char *file, uint64_t *size, failure *why) {
    *size = 0;
    return !file_exists(file) || file_size(file, size, why);
}

/* Two bytes, or fewer at the end of the file. */
static bool read_pair(const char *file, uint64_t offset, char pair[2], failure *why) {
    auto_bytes part = {0};
    if (!file_read_part(file, offset, 2, &part, why)) return false;
    memcpy(pair, part.data, 2);
    return true;
}

/* A file that begins in UTF-16 may have gone on in UTF-8, and then ends with two bytes of text. */
static bool find_ending(const char *file, bool *is_utf16, bool *has_ended_line, failure *why) {
    uint64_t size = 0;
    char first[2] = "", last[2] = "";
    if (!results_size(file, &size, why) ||
        (size >= 2 && !(read_pair(file, 0, first, why) && read_pair(file, size - 2, last, why))))
        return false;
    *is_utf16 = memcmp(first, UTF16_MARK, 2) == 0 && (size == 2 || last[1] == '\0');
    *has_ended_line = size == 2 || last[0] == '\n';
    return memcmp(first, "\xfe\xff", 2) != 0 ||
           fail(why, "%s is UTF-16 that is big-endian; save it as UTF-8", file);
}

bool results_check_writable(const char *file, failure *why) {
    return file_check_writable(file, why) && find_ending(file, &(bool){false}, &(bool){false}, why);
}

bool results_append(const char *file, const char *line, failure *why) {
    bool is_utf16 = false, has_ended_line = false;
    if (!find_ending(file, &is_utf16, &has_ended_line, why)) return false;
    if (!is_utf16) return file_append_line(file, line, why);
    auto_free char *text = text_of("%s%s\r\n", has_ended_line ? "" : "\r\n", line);
    auto_bytes wide = {allocate(strlen(text), 2), 0};
    return (utf16_encode(text, strlen(text), wide.data, &wide.size) ||
            fail(why, "cannot put a result into the UTF-16 of %s", file)) &&
           file_append(file, (bytes_view){wide.data, wide.size}, why);
}

typedef struct {
    modulus modulus;
    label digits;
    json_t *results;
} selection;

static void take_of_number(void *context, const char *text) {
    const selection *s = context;
    json_auto_t *result = strstr(text, s->digits.text) ? json_loads(text, 0, NULL) : NULL;
    if (modulus_equals(number_in(result), s->modulus)) json_array_append(s->results, result);
}

json_t *results_of(const char *file, uint64_t offset, modulus m, failure *why) {
    json_auto_t *results = json_array();
    selection s = {m, label_of("%u", m.exponent), results};
    return results_scan(file, &offset, take_of_number, &s, why) ? json_incref(results) : NULL;
}
