/* Writing text into a page, so that it stays text. */
#ifndef CLLUCAS_DAEMON_HTML_H
#define CLLUCAS_DAEMON_HTML_H

#include "base/text_builder.h"

void html_text(text_builder *out, const char *text);

/* `tag` is ours, and may have attributes after a space. */
void html_element(text_builder *out, const char *tag, const char *text);

#endif
