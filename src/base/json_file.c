#include "base/json_file.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_JSON_BYTES = 1 << 30 };

json_t *json_file_load(const char *file, failure *why) {
    auto_bytes text = {0};
    json_error_t error;
    if (!file_read(file, MOST_JSON_BYTES, &text, why)) return NULL;
    json_t *value = json_loadb((const char *)text.data, text.size, 0, &error);
    if (!value) fail(why, "cannot read %s: %s", file, error.text);
    return value;
}

json_t *json_file_read(const char *file) {
    json_t *object = json_file_load(file, &(failure){0});
    if (json_is_object(object)) return object;
    json_decref(object);
    return must_have(json_object());
}

const json_t *json_file_watch(json_watch *watch, const char *file) {
    const uint64_t version = file_version(file);
    if (version != watch->version) {
        json_decref(watch->object);
        *watch = (json_watch){version ? json_file_read(file) : NULL, version};
    }
    return watch->object;
}

bool json_file_write(const char *file, const json_t *object, failure *why) {
    if (json_object_size(object) == 0) return !file_exists(file) || file_remove(file, why);
    auto_free char *text = must_have(json_dumps(object, JSON_COMPACT));
    return file_replace_unsynced(file, view_of(text), why);
}

bool json_file_replace(const char *file, const char *staging, const json_t *object, failure *why) {
    if (json_object_size(object) == 0) return !file_exists(file) || file_remove(file, why);
    auto_free char *text = must_have(json_dumps(object, JSON_INDENT(2)));
    return file_replace_text(file, staging, text, why);
}

bool json_flag_in(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

double json_number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *json_text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_t *json_measurement(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_printable(const char *text) {
    auto_free char *copy = must_have(strdup(text));
    make_printable(copy);
    return must_have(json_string(copy));
}

void json_put(json_t *object, const char *key, json_t *value) {
    must_have(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void json_put_text(json_t *object, const char *key, const char *text) {
    if (text && *text) json_put(object, key, json_string(text));
}
