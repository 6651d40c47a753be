/* A chip follows its load within a second or two, and its cooler within minutes. So the duty has
 * two parts: one in proportion to the degrees that are left, which catches the chip, and one that
 * sums them over time, which follows the cooler. */
#include "opencl/thermostat.h"

#include "platform.h"

#include <math.h>

/* Readings are whole degrees and come late, so the aim lies below the limit. */
static const double MARGIN_DEGREES = 3;
static const double DUTY_PER_DEGREE = 0.03, DUTY_PER_DEGREE_SECOND = 0.008;

static double clamped(double x, double least, double most) { return fmax(least, fmin(x, most)); }

void thermostat_update(thermostat *t, double celsius, double limit, double most_duty,
                       double seconds) {
    if (isnan(celsius)) return;
    const double spare_degrees = limit - MARGIN_DEGREES - celsius;
    const double quick = DUTY_PER_DEGREE * spare_degrees;
    /* The sum stops growing once the card runs flat out, or it would overshoot later. */
    t->steady_duty = clamped(t->steady_duty + DUTY_PER_DEGREE_SECOND * spare_degrees * seconds, 0,
                             clamped(most_duty - quick, 0, most_duty));
    t->duty =
        celsius >= limit ? LEAST_DUTY : clamped(t->steady_duty + quick, LEAST_DUTY, most_duty);
}
