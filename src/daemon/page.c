#include "daemon/page.h"

#include "base/clock.h"
#include "base/host.h"
#include "daemon/overview.h"
#include "daemon/wording.h"
#include "work/history.h"
#include "work/new_prime.h"

#include <math.h>
#include <string.h>

/* Writing text into a page, so that it stays text. */

/* Text that was cut to a length may end in half a character. */
static void html_text(text_builder *out, const char *text) {
    auto_free char *valid = must_have(strdup(text));
    make_printable(valid);
    for (const char *c = valid; *c; c++) {
        if (strchr("&<>\"'", *c)) {
            text_add(out, "&#%d;", *c);
        } else {
            text_add_bytes(out, c, 1);
        }
    }
}

/* `tag` is ours, and may have attributes after a space. */
static void html_element(text_builder *out, const char *tag, const char *text) {
    text_add(out, "<%s>", tag);
    html_text(out, text);
    text_add(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

/* The workers' histories, as figures for the status page. */

enum { PLOT_COLOURS = 6 }; /* the page's style has the classes c0 to c5 */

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
    EACH_JSON(sample, json_object_get(worker, "samples")) {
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
             HEIGHT - 4, clock_local_text(shown.start).text, WIDTH - RIGHT, HEIGHT - 4,
             clock_local_text(shown.start + shown.span).text);
}

/* The next even digit times a power of 10, so that its half is round too. */
static double round_top(double greatest) {
    const double unit = 2 * pow(10, floor(log10(greatest / 2)));
    return ceil(greatest / unit - 1e-9) * unit;
}

static void write_plot(text_builder *out, const json_t *history, const quantity *q, period shown) {
    double columns[COLUMNS + 1], greatest = NAN;
    EACH_JSON(worker, history) {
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
        EACH_JSON(worker, history) {
            gather(worker, q, shown, columns);
            write_line(out, columns, worker_index, top, shown);
        }
        text_add(out, "</svg>");
    } else {
        html_element(out, "p class=faint", "No readings.");
    }
    text_add(out, "</figure>\n");
}

/* `history` is as history_read gives it. */
static void plots_write(text_builder *out, const json_t *history, double now) {
    double start = now - LEAST_SPAN_SECONDS;
    text_add(out, "<p>");
    EACH_JSON(worker, history) {
        start = fmin(start,
                     json_number_in(json_array_get(json_object_get(worker, "samples"), 0), "time"));
        html_element(out, label_of("span class=\"key c%zu\"", worker_index % PLOT_COLOURS).text,
                     json_text_in(worker, "name"));
    }
    text_add(out, "</p><div class=plots>");
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        write_plot(out, history, &QUANTITIES[i], (period){start, now - start});
    text_add(out, "</div>\n");
}

static const char HEAD[] =
    "<!doctype html>\n<html lang=en><head><meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
    "'unsafe-inline'\">\n"
    "<meta http-equiv=refresh content=60>\n"
    "<style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:16px/1.4 system-ui,sans-serif;max-width:60rem;margin:auto;padding:.5rem "
    "1rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.4rem;margin:.5rem 0 0}h2{font-size:1.15rem;margin:1.4rem 0 "
    ".4rem}h3{font-size:1rem;margin:0}\n"
    "p{margin:.2rem 0}.faint{opacity:.7}\n"
    "article{border:1px solid #8886;border-radius:.5rem;padding:.6rem .8rem;margin:.5rem 0}\n"
    ".prime{background:#ffd84d;color:#000;border:3px solid #b8860b}.prime h2{margin:0}\n"
    "progress{width:100%;accent-color:#2b7bd6}\n"
    "table{border-collapse:collapse;width:100%;font-size:.9rem}\n"
    "th,td{text-align:left;vertical-align:top;padding:.25rem .5rem .25rem 0;border-bottom:1px "
    "solid #8884}\n"
    ".whole{overflow-wrap:normal}\n"
    ".plots{display:grid;gap:.8rem "
    "1.5rem;grid-template-columns:repeat(auto-fit,minmax(min(20rem,100%),1fr))}\n"
    "figure{margin:0}svg text{font-size:11px;fill:currentColor;opacity:.7}\n"
    "path{fill:none;stroke:currentColor;stroke-width:1.6;stroke-linecap:round;stroke-linejoin:"
    "round}\n"
    ".grid{color:#8885;stroke-width:1}\n"
    ".key{margin-right:1rem;display:inline-block}.key::before{content:'\\25cf  '}\n"
    ".c0{color:#2b7bd6}.c1{color:#d9700d}.c2{color:#1f9d6b}.c3{color:#c4529c}.c4{color:#8a6fd1}.c5{"
    "color:#9a8a1c}\n"
    "</style>\n";

static void write_worker(text_builder *out, const json_t *overview, const json_t *worker) {
    const json_t *job = json_object_get(worker, "job");
    text_add(out, "<article>");
    html_element(out, "h3",
                 label_of("Worker %.0f on %.100s: %s", json_number_in(worker, "worker"),
                          json_text_in(worker, "host"), worker_state_text(overview, worker).text)
                     .text);
    if (json_is_object(job)) {
        text_add(out, "<progress value=%.10g max=%.0f></progress>", job_position(job),
                 json_number_in(job, "last_iteration"));
        html_element(out, "p",
                     label_of("%s %s: %s", json_text_in(job, "test"), number_text(job).text,
                              job_text(job).text)
                         .text);
        html_element(out, "p class=faint", json_text_in(job, "device"));
        html_element(out, "p class=faint", readings_text(job).text);
        if (*json_text_in(job, "activity"))
            html_element(out, "p class=faint",
                         label_of("Now: %s", json_text_in(job, "activity")).text);
    }
    text_add(out, "</article>\n");
}

static void write_workers(text_builder *out, const json_t *overview) {
    EACH_JSON(item, json_object_get(overview, "workers")) write_worker(out, overview, item);
    EACH_JSON(item, json_object_get(overview, "paused")) {
        if (worker_is_listed(overview, json_integer_value(item))) continue;
        text_add(out, "<article>");
        html_element(out, "h3",
                     label_of("Worker %.0f: %s", json_number_value(item),
                              paused_text(overview, item_index).text)
                         .text);
        text_add(out, "</article>\n");
    }
}

static void write_new_primes(text_builder *out, const json_t *primes) {
    EACH_JSON(result, primes) {
        text_add(out, "<article class=prime role=alert>");
        html_element(out, "h2", new_prime_headline(result).text);
        html_element(out, "p", NEW_PRIME_ADVICE);
        text_add(out, "</article>\n");
    }
}

/* Only the last cell may break inside a word. */
static void write_row(text_builder *out, const char *tag, const char *first, const char *second,
                      const char *last) {
    const label whole = label_of("%s class=whole", tag);
    text_add(out, "<tr>");
    html_element(out, whole.text, first);
    html_element(out, whole.text, second);
    html_element(out, tag, last);
    text_add(out, "</tr>\n");
}

static label job_name(const json_t *item, const char *key) {
    return label_of("%.12s %s", json_text_in(item, key), number_text(item).text);
}

static void write_problem(text_builder *out, const char *what, const json_t *item) {
    text_add(out, "<p>");
    html_element(out, "b", what);
    text_add(out, ": ");
    html_text(out, json_text_in(item, "cause"));
    text_add(out, "</p>\n");
}

static void write_queue(text_builder *out, const json_t *overview) {
    const json_t *queue = json_object_get(overview, "queue"),
                 *listed = json_object_get(queue, "listed");
    html_element(out, "h2", "Queue");
    html_element(out, "p", queue_summary_text(queue).text);
    EACH_JSON(item, json_object_get(queue, "unusable"))
        write_problem(
            out,
            label_of("%s, line %.0f", json_text_in(item, "file"), json_number_in(item, "line"))
                .text,
            item);
    EACH_JSON(item, json_object_get(overview, "set_aside"))
        write_problem(out, label_of("%s is set aside", job_name(item, "test").text).text, item);
    if (json_array_size(listed) == 0) return;
    text_add(out, "<table id=queue>");
    write_row(out, "th", "Job", "State", "Ends");
    EACH_JSON(item, listed)
        write_row(out, "td", job_name(item, "test").text, json_text_in(item, "state"),
                  minute_text(json_object_get(item, "finish_time")).text);
    text_add(out, "</table>\n");
    const double unlisted = json_number_in(queue, "jobs") - (double)json_array_size(listed);
    if (unlisted > 0) text_add(out, "<p class=faint>And %.0f more.</p>\n", unlisted);
}

static void write_results(text_builder *out, const json_t *results) {
    const size_t count = json_array_size(results);
    html_element(out, "h2", "Results");
    if (count == MOST_RESULTS) text_add(out, "<p class=faint>The latest %d.</p>\n", MOST_RESULTS);
    if (count == 0) {
        html_element(out, "p class=faint", "None yet.");
        return;
    }
    text_add(out, "<table id=results>");
    write_row(out, "th", "Time (UTC)", "Job", "Result");
    for (size_t i = count; i-- > 0;) {
        const json_t *result = json_array_get(results, i);
        write_row(
            out, "td", label_of("%.16s", json_text_in(result, "timestamp")).text,
            job_name(result, "worktype").text,
            label_of("%.2s %s", json_text_in(result, "status"), result_detail_text(result).text)
                .text);
    }
    text_add(out, "</table>\n");
}

char *status_page(const work_settings *settings, failure *why) {
    json_auto_t *overview = overview_gather(settings, MOST_RESULTS, why);
    json_auto_t *history = overview ? history_read(why) : NULL;
    if (!history) return NULL;
    text_builder *out = &(text_builder){0};
    const label title =
        label_of("cllucas on %s", settings->computer ? settings->computer : host_name().text);
    text_add(out, "%s", HEAD);
    const json_t *primes = json_object_get(overview, "new_primes");
    html_element(out, "title",
                 label_of("%s%s", json_array_size(primes) ? "NEW PRIME! " : "", title.text).text);
    text_add(out, "</head><body>\n");
    html_element(out, "h1", title.text);
    write_new_primes(out, primes);
    html_element(out, "p class=faint",
                 label_of("At %s. Daemon: %s. Disk: %s.",
                          minute_text(json_object_get(overview, "time")).text,
                          daemon_state_text(overview),
                          disk_text(json_object_get(overview, "disk")).text)
                     .text);
    write_workers(out, overview);
    html_element(out, "h2", "The past days");
    plots_write(out, history, json_number_in(overview, "time"));
    write_queue(out, overview);
    write_results(out, json_object_get(overview, "results"));
    text_add(out, "</body></html>\n");
    return text_end(out);
}
