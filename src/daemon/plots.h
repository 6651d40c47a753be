/* The workers' histories, as figures for the status page. */
#ifndef CLLUCAS_DAEMON_PLOTS_H
#define CLLUCAS_DAEMON_PLOTS_H

#include "base/text_builder.h"

#include <jansson.h>

enum { PLOT_COLOURS = 6 }; /* the page's style has the classes c0 to c5 */

/* `history` is as history_read gives it. */
void plots_write(text_builder *out, const json_t *history, double now);

#endif
