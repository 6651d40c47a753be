#include "daemon/plots.h"

#include "base/clock.h"
#include "base/json_file.h"
#include "base/memory.h"
#include "daemon/html.h"

#include <math.h>

/* In the figure's own units, which are about a phone's pixels. */
enum {
    WIDTH = 340,
    HEIGHT = 130,
    LEFT = 40,
    RIGHT = 4,
    TOP = 8,
    BOTTOM = 20,
    COLUMNS = WIDTH - LEFT - RIGHT
};
enum { LEAST_SPAN_SECONDS = 600, LONGEST_GAP_SECONDS = 600 };

typedef struct {
    const char *key, *title;
    double scale;
    double least_top; /* so that a quiet plot still has a sensible axis */
} quantity;

static const quantity QUANTITIES[] = {{"iteration_seconds", "Speed, in \u00b5s a squaring", 1e6, 1},
                                      {"roundoff", "Round-off", 1, 0.4},
                                      {"errors", "Errors in the job", 1, 2},
                                      {"celsius", "Temperature, in \u00b0C", 1, 100}};

typedef struct {
    double start, span;
} period;

/* The worst sample in each column, or NAN. */
static void gather(const json_t *worker, const quantity *q, period shown, double *columns) {
    for (size_t i = 0; i <= COLUMNS; i++) columns[i] = NAN;
    size_t i = 0;
    const json_t *sample = NULL;
    json_array_foreach(json_object_get(worker, "samples"), i, sample) {
        const double place = (json_number_in(sample, "time") - shown.start) / shown.span;
        double *column = &columns[(size_t)(fmax(0, fmin(place, 1)) * COLUMNS)];
        if (json_is_number(json_object_get(sample, q->key)))
            *column = fmax(*column, q->scale * json_number_in(sample, q->key));
    }
}

/* The line breaks where the worker was idle. A lone sample shows as a dot. */
static void write_line(text_builder *out, const double *columns, size_t colour, double top,
                       period shown) {
    const double longest_gap = fmax(2, LONGEST_GAP_SECONDS / shown.span * COLUMNS);
    double last = -INFINITY;
    text_add(out, "<path class=\"c%zu\" d=\"", colour % PLOT_COLOURS);
    for (int i = 0; i <= COLUMNS; i++) {
        if (isnan(columns[i])) continue;
        const bool is_joined = i - last <= longest_gap;
        text_add(out, "%c%d %.1f%s", is_joined ? 'L' : 'M', LEFT + i,
                 TOP + (HEIGHT - TOP - BOTTOM) * (1 - columns[i] / top), is_joined ? "" : "h0");
        last = i;
    }
    text_add(out, "\"/>");
}

static void write_axes(text_builder *out, double top, period shown) {
    for (int i = 0; i <= 2; i++) {
        const int y = TOP + i * (HEIGHT - TOP - BOTTOM) / 2;
        text_add(out,
                 "<path class=grid d=\"M%d %dH%d\"/><text x=%d y=%d text-anchor=end>%.4g</text>",
                 LEFT, y, WIDTH - RIGHT, LEFT - 4, y + 4, top * (2 - i) / 2);
    }
    text_add(out, "<text x=%d y=%d>%.16s</text><text x=%d y=%d text-anchor=end>%.16s</text>", LEFT,
             HEIGHT - 4, clock_local_text_of(shown.start).text, WIDTH - RIGHT, HEIGHT - 4,
             clock_local_text_of(shown.start + shown.span).text);
}

/* The next even digit times a power of 10, so that its half is round too. */
static double round_top(double greatest) {
    const double step = 2 * pow(10, floor(log10(greatest / 2)));
    return ceil(greatest / step - 1e-9) * step;
}

static void write_plot(text_builder *out, const json_t *history, const quantity *q, period shown) {
    double columns[COLUMNS + 1], greatest = NAN;
    size_t i = 0;
    const json_t *worker = NULL;
    json_array_foreach(history, i, worker) {
        gather(worker, q, shown, columns);
        for (size_t k = 0; k <= COLUMNS; k++) greatest = fmax(greatest, columns[k]);
    }
    text_add(out, "<figure>");
    html_element(out, "figcaption", q->title);
    if (isfinite(greatest)) {
        const double top = round_top(fmax(greatest, q->least_top));
        text_add(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"%s\">", WIDTH, HEIGHT,
                 q->title);
        write_axes(out, top, shown);
        json_array_foreach(history, i, worker) {
            gather(worker, q, shown, columns);
            write_line(out, columns, i, top, shown);
        }
        text_add(out, "</svg>");
    } else {
        html_element(out, "p class=faint", "No readings.");
    }
    text_add(out, "</figure>\n");
}

void plots_write(text_builder *out, const json_t *history, double now) {
    double start = now - LEAST_SPAN_SECONDS;
    size_t i = 0;
    const json_t *worker = NULL;
    text_add(out, "<p>");
    json_array_foreach(history, i, worker) {
        start = fmin(start,
                     json_number_in(json_array_get(json_object_get(worker, "samples"), 0), "time"));
        html_element(out, label_of("span class=\"key c%zu\"", i % PLOT_COLOURS).text,
                     json_text_in(worker, "name"));
    }
    text_add(out, "</p><div class=plots>");
    for (i = 0; i < COUNT_OF(QUANTITIES); i++)
        write_plot(out, history, &QUANTITIES[i], (period){start, now - start});
    text_add(out, "</div>\n");
}
