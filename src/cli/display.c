#include "cli/display.h"

#include "base/clock.h"
#include "base/log.h"
#include "daemon/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NARROWEST_BAR = 4, WIDEST_BAR = 40 };
static const double REDRAW_SECONDS = 0.1, SILENT_SECONDS = 5;

bool display_json(const json_t *value, failure *why) {
    auto_free char *text = must_have(json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(8)));
    return log_document(text, why) && log_document("\n", why);
}

static int room_for_bar(const char *title, const char *details) {
    return log_terminal_width() - (int)(strlen(title) + strlen(details) + sizeof " [] 100.00% ");
}

/* The bar takes whatever room the words leave. A narrow terminal gets the title's first word, and
 * the brief details. */
static void draw(const char *title, double fraction, const char *details, const char *brief) {
    static double last_drawn;
    if (!log_has_live_line() || clock_seconds() - last_drawn < REDRAW_SECONDS) return;
    last_drawn = clock_seconds();
    const label first_word = label_of("%.*s", (int)strcspn(title, " "), title);
    if (room_for_bar(title, details) < NARROWEST_BAR) details = brief;
    if (room_for_bar(title, details) < NARROWEST_BAR) title = first_word.text;
    const int width = LARGER(NARROWEST_BAR, SMALLER(room_for_bar(title, details), WIDEST_BAR));
    char bar[WIDEST_BAR + 1] = "";
    for (int i = 0; i < width; i++) bar[i] = i < (int)(fraction * width) ? '#' : '-';
    log_live_line(label_of("%s [%s] %6.2f%% %s", title, bar, 100 * fraction, details).text);
}

void display_activity(void *unused, const char *activity, double fraction) {
    (void)unused;
    draw(activity, fraction, "", "");
}

/* Without a bar, long work between the progress lines would pass for a hang. */
static void note_long_activity(const progress *now) {
    static const char *activity;
    static double since;
    if (now->activity != activity) since = clock_seconds();
    activity = now->activity;
    if (!activity || log_has_live_line() || clock_seconds() - since < SILENT_SECONDS) return;
    log_note("%s: %s", modulus_name(now->modulus).text, activity);
    since = INFINITY;
}

static label pace_text(const progress *now) {
    const label speed = speed_text(now->iteration_seconds, now->unit);
    if (!now->unit) return speed;
    if (!now->unit[0]) return label_of("%s", now->remark);
    return label_of("%s, %s", count_text(now->iteration, now->last_iteration, now->unit).text,
                    speed.text);
}

static void show_progress(void *unused, const progress *now) {
    (void)unused;
    note_long_activity(now);
    const label title = label_of("%s %s", modulus_name(now->modulus).text, now->name);
    const double done = progress_fraction(now);
    if (now->activity) {
        draw(title.text, now->activity_fraction > 0 ? now->activity_fraction : done, now->activity,
             now->activity);
        return;
    }
    const uint32_t errors = history_error_count(&now->history);
    const label eta = label_of("ETA %s", duration_text(progress_seconds_left(now)).text);
    const label details =
        label_of("%s, %s%s%s", pace_text(now).text, eta.text,
                 now->background_check ? label_of(", %s", now->background_check).text : "",
                 errors ? label_of(", errors: %u", errors).text : "");
    draw(title.text, done, details.text, eta.text);
}

static void show_report(void *context, const progress *now, const interim *residue) {
    const run_options *options = context;
    const label number = modulus_in_brackets(now->modulus);
    if (now->unit) {
        log_line(AS_ROUTINE, "%s of %s, %.2f%%, %s, ETA %s", now->name, number.text,
                 100 * progress_fraction(now), pace_text(now).text,
                 duration_text(progress_seconds_left(now)).text);
        return;
    }
    const label place = now->iteration_squarings > 0
                            ? label_of("%s, step %u of %u %s", now->name, now->iteration,
                                       now->last_iteration, number.text)
                            : label_of("Iteration %u %sC", now->iteration, number.text);
    const label line = label_of(
        "%s, 0x%016" PRIx64 ", n = %u, cllucas v" CLLUCAS_VERSION
        " err = %.4f (%s real, %.4f ms/iter, ETA %s)",
        place.text, residue->res64, now->length, residue->roundoff,
        duration_text(residue->seconds).text, residue->iteration_seconds * 1e3,
        duration_text(residue->iteration_seconds * (now->last_iteration - now->iteration)).text);
    log_line(now->iteration == options->stop_after ? AS_OUTPUT : AS_ROUTINE, "%s", line.text);
}

run_observer display_observer(run_options *options) {
    return (run_observer){
        .context = options, .on_progress = show_progress, .on_report = show_report};
}
