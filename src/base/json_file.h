/* Small JSON objects that are kept in files. */
#pragma once

#include "base/files.h"

#include <jansson.h>

json_t *json_file_load(const char *file, failure *why);

/* The same, but a file that is missing or spoilt gives an empty object. */
json_t *json_file_read(const char *file);

/* The same for a file that is wanted often: it is read again only if it has changed. The watch
 * begins zeroed and keeps the object, which is NULL if there is no file. */
typedef struct {
    json_t *object;
    uint64_t version;
} json_watch;

const json_t *json_file_watch(json_watch *watch, const char *file);

/* An empty object leaves no file. */
bool json_file_write(const char *file, const json_t *object, failure *why);

/* The same for one that must survive a power cut; see file_replace. */
bool json_file_replace(const char *file, const char *staging, const json_t *object, failure *why);

/* A member that is missing, or of another type, gives false, 0 or "". */
bool json_flag_in(const json_t *object, const char *key);
double json_number_in(const json_t *object, const char *key);
const char *json_text_in(const json_t *object, const char *key);

/* A loop over the items of an array, which may be NULL. The outer loop only declares <item>_index.
 */
#define EACH_JSON(item, array)                                                                     \
    for (size_t item##_index = 0; item##_index != SIZE_MAX; item##_index = SIZE_MAX)               \
        for (json_t * (item) = NULL; ((item) = json_array_get(array, item##_index)); item##_index++)

/* A number for JSON, or null if the value is not finite. */
json_t *json_measurement(double value);

/* A string of any text, as make_printable leaves it. */
json_t *json_printable(const char *text);

/* Takes over `value`. Text that is NULL or empty is left out. */
void json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);
