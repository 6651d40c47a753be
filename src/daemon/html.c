#include "daemon/html.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Text that was cut to a length may end in half a character. */
void html_text(text_builder *out, const char *text) {
    auto_free char *valid = must_have(strdup(text));
    make_printable(valid);
    for (const char *c = valid; *c; c++) {
        if (strchr("&<>\"'", *c)) {
            text_add(out, "&#%d;", *c);
        } else {
            text_add_char(out, *c);
        }
    }
}

void html_element(text_builder *out, const char *tag, const char *text) {
    text_add(out, "<%s>", tag);
    html_text(out, text);
    text_add(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}
