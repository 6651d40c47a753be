/* A results file, which other programs append to and people open in editors. Each result is a JSON
 * object on a line of its own, perhaps after some text. A file in UTF-16 stays so. */
#pragma once

#include "base/json_file.h"
#include "mersenne/exponent.h"

/* Gets the JSON text of each result, which may be damaged. */
typedef void result_taker(void *context, const char *text);

/* Reads from `*offset` on, and moves that past the last complete line. A missing file is empty. */
bool results_scan(const char *file, uint64_t *offset, result_taker *take, void *context,
                  failure *why);

/* A place in a file that grows. Begin with a zeroed one. */
typedef struct {
    uint64_t version, offset;
    uint32_t last_bytes_crc; /* tells that the file is still the same one */
} results_reader;

/* Reads what the file has gained since the last call; or all of it, if it has been replaced. */
bool results_follow(results_reader *reader, const char *file, result_taker *take, void *context,
                    failure *why);

/* A list of those of one number, from `offset` on; or NULL after a failure. */
json_t *results_of(const char *file, uint64_t offset, modulus m, failure *why);

bool results_size(const char *file, uint64_t *size, failure *why); /* 0 if it is missing */
bool results_check_writable(const char *file, failure *why);
bool results_append(const char *file, const char *line, failure *why);
