#include "work/energy.h"

#include "base/clock.h"
#include "base/json_file.h"

#include <math.h>

static double joules, counted_until;

path energy_file(const claim *c) { return claim_file(c, ".energy.json"); }

void energy_begin(const claim *c) {
    json_auto_t *saved = json_file_read(energy_file(c).text);
    joules = json_number_in(saved, "joules");
    counted_until = clock_seconds();
}

double energy_add(double watts) {
    const double now = clock_seconds();
    if (!isnan(watts)) joules += watts * (now - counted_until);
    counted_until = now;
    return joules > 0 ? joules : NAN;
}

void energy_save(const claim *c) {
    if (joules <= 0) return;
    json_auto_t *saved = json_pack("{sf}", "joules", joules);
    json_file_write(energy_file(c).text, saved, &(failure){0});
}
