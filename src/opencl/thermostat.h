/* The share of the time that a card may work, if it is to stay below a temperature. */
#pragma once

/* Begin with a zeroed one. */
typedef struct {
    double steady_duty; /* what has proved right in the long run */
    double duty;
} thermostat;

#define LEAST_DUTY 0.01

/* Takes a reading, `seconds` after the last one, and sets `duty` to at most `most_duty`. A reading
 * of NAN changes nothing. */
void thermostat_update(thermostat *t, double celsius, double limit, double most_duty,
                       double seconds);
