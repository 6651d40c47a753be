#include "cli/settings_file.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/flags.h"

#include <ctype.h>
#include <libconfig.h>
#include <string.h>

/* Mends what libconfig would misread, or pass over without a word. Lines keep their numbers. */

/* An @include becomes a setting whose name starts so, and whose value is the file. */
#define INCLUDE_KEY "*include"

/* libconfig cuts a number to 32 bits unless it ends in L. Shorter ones than this always fit. */
enum { LONG_NUMBER_DIGITS = 10 };

static const char SAMPLE_SETTING[] = "a setting looks like user = \"name\";";

/* The size of the comment, string or word at `text`; 0 if it is never closed. */
static size_t token_size(const char *text) {
    if (*text == '#' || starts_with(text, "//")) return strcspn(text, "\n");
    if (starts_with(text, "/*")) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : 0;
    }
    size_t size = 1;
    if (*text == '"') {
        for (; text[size] != '"'; size += text[size] == '\\' && text[size + 1] ? 2 : 1) {
            if (!text[size]) return 0;
        }
        return size + 1;
    }
    while ((isalnum((unsigned char)*text) || *text == '@') &&
           (isalnum((unsigned char)text[size]) || text[size] == '_'))
        size++;
    return size;
}

/* Where a backslash parts folders, "C:\temp" must not come to hold a tab. A text that has any
 * backslash on its own is taken as it stands; one with none has them doubled already. */
static bool has_bare_folders(const char *token, size_t size) {
    if (*token != '"' || !strchr(FOLDER_SEPARATORS, '\\')) return false;
    for (size_t i = 0; i < size; i++) {
        if (token[i] == '\\' && !strchr("\\\"", token[++i])) return true;
    }
    return false;
}

static void copy_token(text_builder *out, const char *token, size_t size) {
    const bool doubles_backslashes = has_bare_folders(token, size);
    for (size_t i = 0; i < size; i++) {
        if (doubles_backslashes && token[i] == '\\') text_add(out, "\\");
        text_add(out, "%c", token[i]);
    }
}

static bool is_space_or_comment(const char *token) {
    return isspace((unsigned char)*token) || *token == '#' || *token == '/';
}

static bool begins_value(const char *token) {
    const label word = label_of("%.*s", (int)token_size(token), token);
    return strchr("\"[({+-." DECIMAL_DIGITS, *token) || strcasecmp(word.text, "true") == 0 ||
           strcasecmp(word.text, "false") == 0;
}

/* A missing value is found here, since libconfig would blame the line of the next setting. */
static bool copy_tokens(text_builder *out, const char *file, const char *text, failure *why) {
    unsigned line = 1, line_lacking_value = 0;
    for (size_t size = 0; *(text += byte_order_marks(text)); text += size) {
        size = token_size(text);
        if (size == 0)
            return fail_input(why, "%s:%u: the %s that starts here is never closed", file, line,
                              *text == '"' ? "text in quotes" : "/* comment");
        if (starts_with(text, NO_BREAK_SPACE)) {
            size = strlen(NO_BREAK_SPACE);
            text_add(out, " ");
            continue;
        }
        if (!is_space_or_comment(text)) {
            if (line_lacking_value && !begins_value(text)) break;
            line_lacking_value = strchr("=:", *text) ? line : 0;
        }
        if (size == strlen("@include") && starts_with(text, "@include")) {
            text_add(out, INCLUDE_KEY "%u =", line);
            continue;
        }
        copy_token(out, text, size);
        if (isdigit((unsigned char)*text) && size >= LONG_NUMBER_DIGITS && text[size - 1] != 'L')
            text_add(out, "L");
        for (size_t i = 0; i < size; i++) line += text[i] == '\n';
    }
    text_add(out, "\n"); /* which a last comment needs */
    return !line_lacking_value ||
           fail_input(why, "%s:%u: this setting lacks a value, or the quotes round its text; %s",
                      file, line_lacking_value, SAMPLE_SETTING);
}

enum { MAX_SETTINGS_BYTES = 64 << 10, MOST_FILES = 32 };

static const option_spec *setting_named(const char *key) {
    label name = label_of("%s", key);
    replace_all(name.text, '_', '-');
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (OPTIONS[i].is_setting && strcasecmp(name.text, OPTIONS[i].name) == 0)
            return &OPTIONS[i];
    }
    return NULL;
}

static bool is_integer(const config_setting_t *value) {
    return config_setting_type(value) == CONFIG_TYPE_INT ||
           config_setting_type(value) == CONFIG_TYPE_INT64;
}

static bool write_scalar(text_builder *out, const config_setting_t *value) {
    const char *text = config_setting_get_string(value);
    if (text) text_add(out, "%s", text);
    if (is_integer(value)) text_add(out, "%lld", config_setting_get_int64(value));
    return text || is_integer(value);
}

/* Writes a value as it would follow its flag. Returns what was expected instead, or NULL. */
static const char *write_as_typed(text_builder *out, const option_spec *option,
                                  const config_setting_t *value) {
    if (option->type == OPTION_NUMBER)
        return is_integer(value) && write_scalar(out, value) ? NULL : "a whole number";
    if (option->offset == offsetof(choices, proof_disk))
        return write_scalar(out, value) ? NULL : "a size in double quotes, such as \"1.5G\"";
    if (option->offset == offsetof(choices, device_memory)) {
        const bool is_fraction = config_setting_type(value) == CONFIG_TYPE_FLOAT;
        if (is_fraction) text_add(out, "%f", config_setting_get_float(value));
        return is_fraction || write_scalar(out, value) ? NULL : "a number of GiB";
    }
    if (option->offset != offsetof(choices, devices) &&
        option->offset != offsetof(choices, pause_while))
        return !is_integer(value) && write_scalar(out, value) ? NULL : "text in double quotes";

    const bool is_list = config_setting_is_array(value) || config_setting_is_list(value);
    for (int i = 0; i < (is_list ? config_setting_length(value) : 1); i++) {
        if (i > 0) text_add(out, ",");
        if (!write_scalar(out, is_list ? config_setting_get_elem(value, (unsigned)i) : value))
            return "a number, text in double quotes, or a list of them";
    }
    return NULL;
}

static bool take_setting(const config_setting_t *value, choices *chosen, failure *why) {
    const option_spec *option = setting_named(config_setting_name(value));
    const option_spec *meant = option ? NULL : option_resembling(config_setting_name(value));
    if (meant && meant->is_setting) {
        label key = label_of("%s", meant->name);
        replace_all(key.text, '-', '_');
        return fail_input(why, "is not a setting; did you mean %s?", key.text);
    }
    if (!option) return fail_input(why, "is not a setting; cllucas.cfg.example lists them all");
    if (option->type == OPTION_SWITCH) {
        if (config_setting_type(value) != CONFIG_TYPE_BOOL)
            return fail_input(why, "must be true or false");
        return option_set(option, config_setting_get_bool(value) ? NULL : "", chosen, why);
    }
    text_builder typed = {0};
    const char *expected = write_as_typed(&typed, option, value);
    auto_free char *text = text_end(&typed);
    return expected ? fail_input(why, "must be %s", expected)
                    : option_set(option, text, chosen, why);
}

typedef struct {
    choices *chosen;
    unsigned files;
} reading;

static bool read_file(reading *r, const char *file, failure *why);

static bool take_entry(reading *r, const char *file, const config_setting_t *value, failure *why) {
    const unsigned line = config_setting_source_line(value);
    const char *name = config_setting_name(value), *text = config_setting_get_string(value);
    if (!starts_with(name, INCLUDE_KEY))
        return take_setting(value, r->chosen, why) ||
               fail_input(why, "%s:%u: %s %s", file, line, name, why->text);
    if (!text) return fail_input(why, "%s:%u: @include needs a file in double quotes", file, line);
    if (r->files == MOST_FILES)
        return fail_input(why, "%s:%u: more than %d files are included; does one include itself?",
                          file, line, MOST_FILES);
    if (!file_exists(text))
        return fail_input(why, "%s:%u: the included file %s is missing", file, line, text);
    return read_file(r, text, why);
}

static bool take_settings(reading *r, const char *file, const char *text, failure *why) {
    config_t parsed;
    config_init(&parsed);
    bool taken = config_read_string(&parsed, text) ||
                 fail_input(why, "%s:%d: %s; %s", file, config_error_line(&parsed),
                            config_error_text(&parsed), SAMPLE_SETTING);
    const config_setting_t *all = config_root_setting(&parsed);
    for (int i = 0; taken && i < config_setting_length(all); i++)
        taken = take_entry(r, file, config_setting_get_elem(all, (unsigned)i), why);
    config_destroy(&parsed);
    return taken;
}

static bool read_text(reading *r, const char *file, char *text, failure *why) {
    for (char *end = text; (end = strchr(end, '\r')); end++) {
        if (end[1] != '\n') *end = '\n';
    }
    text_builder copy = {0};
    const bool is_copied = copy_tokens(&copy, file, text, why);
    auto_free char *mended = text_end(&copy);
    return is_copied && take_settings(r, file, mended, why);
}

static bool read_file(reading *r, const char *file, failure *why) {
    auto_bytes contents = {0};
    r->files++;
    if (!file_read_text(file, MAX_SETTINGS_BYTES, &contents, &(bool){false}, why))
        return fail_input(why, "%s", why->text);
    return strlen((char *)contents.data) == contents.size
               ? read_text(r, file, (char *)contents.data, why)
               : fail_input(why, "%s holds a NUL byte; save it as UTF-8 text", file);
}

bool settings_text_read(const char *file, char *text, choices *chosen, failure *why) {
    return read_text(&(reading){chosen, 1}, file, text, why);
}

bool settings_file_read(const char *file, choices *chosen, failure *why) {
    return read_file(&(reading){chosen, 0}, file, why);
}
