#include "cli/settings_file.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#include <libconfig.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS_BYTES = 64 << 10 };

static const option_spec *setting_named(const char *key) {
    label name = label_of("%s", key);
    for (char *c = name.text; (c = strchr(c, '_'));) *c = '-';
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

static bool write_scalar(FILE *out, const config_setting_t *value) {
    if (is_integer(value)) return fprintf(out, "%lld", config_setting_get_int64(value)) > 0;
    return config_setting_type(value) == CONFIG_TYPE_STRING &&
           fputs(config_setting_get_string(value), out) >= 0;
}

/* Writes a value as it would follow its flag. Returns what was expected instead, or NULL. */
static const char *write_as_typed(FILE *out, const option_spec *option,
                                  const config_setting_t *value) {
    if (option->type == OPTION_NUMBER)
        return is_integer(value) && write_scalar(out, value) ? NULL : "a whole number";
    if (option->offset != offsetof(choices, devices))
        return !is_integer(value) && write_scalar(out, value) ? NULL : "text in double quotes";

    const bool is_list = config_setting_is_array(value) || config_setting_is_list(value);
    for (int i = 0; i < (is_list ? config_setting_length(value) : 1); i++) {
        if (i > 0) fputc(',', out);
        if (!write_scalar(out, is_list ? config_setting_get_elem(value, (unsigned)i) : value))
            return "a number, text in double quotes, or a list of them";
    }
    return NULL;
}

static bool take_setting(const config_setting_t *value, choices *chosen, failure *why) {
    const option_spec *option = setting_named(config_setting_name(value));
    if (!option) return fail_input(why, "is not a setting; cllucas.cfg.example lists them all");
    if (option->type == OPTION_SWITCH) {
        if (config_setting_type(value) != CONFIG_TYPE_BOOL)
            return fail_input(why, "must be true or false");
        return option_set(option, config_setting_get_bool(value) ? NULL : "", chosen, why);
    }
    text_builder typed;
    text_begin(&typed);
    const char *expected = write_as_typed(typed.stream, option, value);
    char *text = text_end(&typed);
    const bool taken =
        expected ? fail_input(why, "must be %s", expected) : option_set(option, text, chosen, why);
    free(text);
    return taken;
}

static bool take_settings(const char *file, const char *text, choices *chosen, failure *why) {
    config_t parsed;
    config_init(&parsed);
    bool taken = config_read_string(&parsed, text) ||
                 fail_input(why, "%s:%d: %s; a setting looks like user = \"name\";", file,
                            config_error_line(&parsed), config_error_text(&parsed));
    const config_setting_t *all = config_root_setting(&parsed);
    for (int i = 0; taken && i < config_setting_length(all); i++) {
        const config_setting_t *value = config_setting_get_elem(all, (unsigned)i);
        taken = take_setting(value, chosen, why) ||
                fail_input(why, "%s:%u: %s %s", file, config_setting_source_line(value),
                           config_setting_name(value), why->text);
    }
    config_destroy(&parsed);
    return taken;
}

bool settings_file_read(const char *file, choices *chosen, failure *why) {
    bytes contents;
    size_t start = 0;
    if (!file_read_text(file, MAX_SETTINGS_BYTES, &contents, &start, why))
        return fail_input(why, "%s", why->text);
    /* libconfig needs a last comment to be ended, and would stop silently at a NUL byte. */
    char *text = allocate(contents.size + 2, 1);
    const bool is_text =
        (size_t)sprintf(text, "%s\n", contents.data + start) == contents.size - start + 1;
    const bool taken = is_text
                           ? take_settings(file, text, chosen, why)
                           : fail_input(why, "%s holds a NUL byte; save it as UTF-8 text", file);
    free(text);
    free(contents.data);
    return taken;
}
