#include "daemon/html.h"

#include <string.h>

void html_text(text_builder *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) {
            text_add(out, "&#%d;", *text);
        } else {
            text_add_char(out, *text);
        }
    }
}

void html_element(text_builder *out, const char *tag, const char *text) {
    text_add(out, "<%s>", tag);
    html_text(out, text);
    text_add(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}
