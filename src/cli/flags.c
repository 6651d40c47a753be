#include "cli/flags.h"

#include "base/text.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, MOST_LETTERS = 64 };

static int argument_rule(const option_spec *option) {
    if (!option->argument) return no_argument;
    return option->argument[0] == '[' ? optional_argument : required_argument;
}

static const option_spec *option_of(int code) {
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (code == OPTIONS[i].letter || code == FIRST_LONG_CODE + (int)i) return &OPTIONS[i];
    }
    return NULL;
}

/* An abbreviation would stop working on the day that another name came to share it. */
static bool is_spelt_out(const option_spec *option, const char *typed) {
    const char *name = typed + strspn(typed, "-");
    return strcspn(name, "=") == strlen(option->name);
}

/* An option whose value may be left out, and has no = in the help, takes the next word if that is a
 * range or a short number. */
static const char *value_of(const option_spec *option, char **argv) {
    const char *next = argv[optind];
    if (optarg || argument_rule(option) != optional_argument || option->argument[1] == '=')
        return optarg;
    const bool is_value = next && isdigit((unsigned char)*next) && !strchr(next, '^') &&
                          (strspn(next, DECIMAL_DIGITS) <= 3 || strchr(next, '-'));
    optind += is_value;
    return is_value ? next : "";
}

static bool take_flag(int code, char **argv, choices *chosen, failure *why) {
    const char *typed = argv[optind - (optarg && optarg == argv[optind - 1] ? 2 : 1)];
    if (code == ':') return fail_input(why, "%s needs a value; see cllucas --help", typed);
    const option_spec *option = option_of(code);
    if (!option || (code >= FIRST_LONG_CODE && !is_spelt_out(option, typed))) {
        if (typed[0] == '-' && isdigit((unsigned char)typed[1]))
            return fail_input(why, "'%.40s' is not an exponent; give a prime from 2 up", typed);
        return fail_input(why, "unknown option '%.40s'; see cllucas --help", typed);
    }
    return option_set(option, value_of(option, argv), chosen, why) ||
           fail_input(why, "%.*s %s", (int)strcspn(typed, "="), typed, why->text);
}

bool flags_read(int argc, char **argv, choices *chosen, operands *rest, failure *why) {
    auto_free struct option *names = allocate(OPTION_COUNT + 1, sizeof *names);
    char letters[MOST_LETTERS] = ":", *end = letters + 1;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const option_spec *option = &OPTIONS[i];
        names[i] =
            (struct option){option->name, argument_rule(option), NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter) *end++ = option->letter;
        if (option->letter && argument_rule(option) == required_argument) *end++ = ':';
    }
    optind = 0;
    bool understood = true;
    for (int code = 0;
         understood && (code = getopt_long_only(argc, argv, letters, names, NULL)) != -1;)
        understood = take_flag(code, argv, chosen, why);
    *rest = (operands){argv + optind, (size_t)(argc - optind)};
    return understood;
}

enum { LONGEST_NAME = 40, SHORTEST_NAME = 3 };

/* Letters inserted, removed, changed, or swapped with their neighbours. */
static size_t edit_distance(const char *a, const char *b) {
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    const size_t rows = strlen(a), columns = strlen(b);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t least = i + j;
            if (i > 0 && j > 0)
                least = SMALLER(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                                SMALLER(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = SMALLER(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}

const option_spec *option_resembling(const char *name) {
    const size_t size = strlen(name);
    if (size < SHORTEST_NAME || size > LONGEST_NAME) return NULL;
    label plain = {""};
    for (size_t i = 0; i < size; i++)
        plain.text[i] = (char)(name[i] == '_' ? '-' : tolower((unsigned char)name[i]));

    const option_spec *nearest = NULL;
    size_t least = size < 6 ? 2 : 3;
    for (const option_spec *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (strcmp(name, option->name) == 0) return NULL;
        const bool is_cut_short =
            size > SHORTEST_NAME && strncmp(plain.text, option->name, size) == 0;
        const size_t distance =
            SMALLER(edit_distance(plain.text, option->name), is_cut_short ? 1 : SIZE_MAX);
        if (!option->help || distance >= least) continue;
        nearest = option;
        least = distance;
    }
    return nearest;
}

void suggest_for_arguments(char *const *arguments, failure *why) {
    for (char *const *typed = arguments + 1; *typed && strcmp(*typed, "--") != 0; typed++) {
        const size_t dashes = strspn(*typed, "-"), size = strcspn(*typed, "=");
        const option_spec *meant =
            dashes ? option_resembling(label_of("%.*s", (int)(size - dashes), *typed + dashes).text)
                   : NULL;
        if (!meant) continue;
        fail_input(why, "unknown option '%.*s'; did you mean --%s?", (int)size, *typed,
                   meant->name);
        return;
    }
}
