#include "stress/tally.h"

#include "base/json_file.h"

#include <inttypes.h>
#include <math.h>

/* A card's clock settles within a second or so of a new load, and speeds vary by up to 3%. */
static const double SPELL_SECONDS = 3, LEAST_SLOWDOWN = 0.05;

static bool is_memtest(const stress_sample *sample) { return sample->kind == ENGINE_AUTOMATIC; }

void tally_add(stress_tally *t, const stress_sample *sample) {
    load_tally *load = &t->loads[sample->load];
    t->count = LARGER(t->count, sample->load + 1);
    if (load->steps == 0 || load->last.length != sample->length)
        *load = (load_tally){.most_celsius = NAN, .most_watts = NAN};
    load->last = *sample;
    load->steps += sample->steps;
    load->seconds += sample->seconds;
    load->joules += sample->card.watts * sample->seconds;
    load->most_celsius = fmax(load->most_celsius, sample->card.celsius);
    load->most_watts = fmax(load->most_watts, sample->card.watts);
    load->present = (spell){load->present.steps + sample->steps,
                            load->present.seconds + sample->seconds, sample->card.celsius};
    if (load->present.seconds < SPELL_SECONDS) return;
    *(load->first.steps > 0 ? &load->latest : &load->first) = load->present;
    load->present = (spell){0};
}

static label readings(const char *format, double value) {
    return isnan(value) ? (label){""} : label_of(format, value);
}

label sample_text(const stress_sample *s) {
    const label load = is_memtest(s) ? label_of("%-10s %" PRIu64 " MiB", s->strains, s->bytes >> 20)
                                     : label_of("%-10s %s at %u", s->strains,
                                                engine_kind_name(s->kind), s->exponent);
    const label speed = is_memtest(s) ? label_of("%9.2f s/pattern", s->seconds)
                                      : label_of("%9.2f us/iter  ", s->seconds / s->steps * 1e6);
    label text = label_of("%-28s %s%s%s", load.text, speed.text,
                          readings("  %3.0f \u00b0C", s->card.celsius).text,
                          readings("  %4.0f W", s->card.watts).text);
    return label_of("%s", trim(text.text));
}

/* The steps are the squarings alone. */
static load_tally total_of(const stress_tally *t) {
    load_tally total = {.most_celsius = NAN, .most_watts = NAN};
    for (const load_tally *load = t->loads; load < t->loads + t->count; load++) {
        if (load->steps == 0) continue;
        total.steps += is_memtest(&load->last) ? 0 : load->steps;
        total.most_celsius = fmax(total.most_celsius, load->most_celsius);
        total.most_watts = fmax(total.most_watts, load->most_watts);
    }
    return total;
}

label tally_text(const stress_tally *t) {
    const load_tally total = total_of(t);
    return label_of("%" PRIu64 " squarings checked%s%s", total.steps,
                    readings(", up to %.0f \u00b0C", total.most_celsius).text,
                    readings(", up to %.0f W", total.most_watts).text);
}

/* The share of its first speed that a load has lost; 0 if the card is known to be no warmer. */
static double slowdown_of(const load_tally *load) {
    const spell *first = &load->first, *latest = &load->latest;
    if (latest->steps == 0 || is_memtest(&load->last) || latest->celsius <= first->celsius)
        return 0;
    return 1 - latest->steps / latest->seconds / (first->steps / first->seconds);
}

/* NULL if none has slowed down. */
static const load_tally *most_slowed(const stress_tally *t) {
    const load_tally *worst = t->loads;
    for (const load_tally *load = t->loads; load < t->loads + t->count; load++) {
        if (slowdown_of(load) > slowdown_of(worst)) worst = load;
    }
    return slowdown_of(worst) >= LEAST_SLOWDOWN ? worst : NULL;
}

label tally_slowdown_text(const stress_tally *t) {
    const load_tally *load = most_slowed(t);
    if (!load) return (label){""};
    const label warming = isnan(load->first.celsius + load->latest.celsius)
                              ? label_of("during the test, perhaps as it warmed")
                              : label_of("as it warmed from %.0f to %.0f \u00b0C",
                                         load->first.celsius, load->latest.celsius);
    return label_of("slowed down by %.0f%% %s; better cooling may help", 100 * slowdown_of(load),
                    warming.text);
}

static json_t *row_of(const load_tally *load) {
    const stress_sample *s = &load->last;
    json_t *row =
        must_have(json_pack("{ss sf so so so}", "load", s->strains, "seconds", load->seconds,
                            "celsius", json_measurement(load->most_celsius), "watts",
                            json_measurement(load->joules / load->seconds), "peak_watts",
                            json_measurement(load->most_watts)));
    if (is_memtest(s)) {
        json_put(row, "bytes", json_integer((json_int_t)s->bytes));
        return row;
    }
    json_put_text(row, "engine", engine_kind_name(s->kind));
    json_put(row, "exponent", json_integer(s->exponent));
    json_put(row, "fft_length", json_integer(s->length));
    json_put(row, "iterations", json_integer((json_int_t)load->steps));
    json_put(row, "microseconds", json_measurement(load->seconds / (double)load->steps * 1e6));
    return row;
}

void tally_put(const stress_tally *t, json_t *record) {
    const load_tally total = total_of(t), *slowed = most_slowed(t);
    json_t *rows = must_have(json_array());
    for (const load_tally *load = t->loads; load < t->loads + t->count; load++) {
        if (load->steps > 0) json_array_append_new(rows, row_of(load));
    }
    json_put(record, "celsius", json_measurement(total.most_celsius));
    json_put(record, "peak_watts", json_measurement(total.most_watts));
    json_put(record, "slowdown", json_measurement(slowed ? slowdown_of(slowed) : 0));
    json_put(record, "rows", rows);
}
