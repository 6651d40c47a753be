#include "cli/settings_text.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* libconfig cuts a number to 32 bits unless it ends in L. Shorter ones than this always fit. */
enum { LONG_NUMBER_DIGITS = 10 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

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
    while ((isalnum((unsigned char)*text) || *text == '@') && isalnum((unsigned char)text[size]))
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
        if (doubles_backslashes && token[i] == '\\') text_add_char(out, '\\');
        text_add_char(out, token[i]);
    }
}

static bool copy_tokens(text_builder *out, const char *file, const char *text, failure *why) {
    unsigned line = 1;
    for (size_t size = 0; *(text += byte_order_marks(text)); text += size) {
        size = token_size(text);
        if (size == 0)
            return fail_input(why, "%s:%u: the %s that starts here is never closed", file, line,
                              *text == '"' ? "text in quotes" : "/* comment");
        if (size == strlen("@include") && starts_with(text, "@include")) {
            text_add(out, INCLUDE_KEY "%u =", line);
            continue;
        }
        if (starts_with(text, NO_BREAK_SPACE)) {
            size = strlen(NO_BREAK_SPACE);
            text_add_char(out, ' ');
            continue;
        }
        copy_token(out, text, size);
        if (isdigit((unsigned char)*text) && size >= LONG_NUMBER_DIGITS && text[size - 1] != 'L')
            text_add_char(out, 'L');
        for (size_t i = 0; i < size; i++) line += text[i] == '\n';
    }
    text_add_char(out, '\n'); /* which a last comment needs */
    return true;
}

char *settings_text_mend(const char *file, char *text, failure *why) {
    for (char *end = text; (end = strchr(end, '\r')); end++) {
        if (end[1] != '\n') *end = '\n';
    }
    text_builder mended = {0};
    const bool copied = copy_tokens(&mended, file, text, why);
    char *result = text_end(&mended);
    if (copied) return result;
    free(result);
    return NULL;
}
