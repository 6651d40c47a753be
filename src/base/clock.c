#include "base/clock.h"

#include <stdlib.h>
#include <time.h>

static double seconds_on(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0) abort(); /* POSIX requires both clocks */
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_seconds(void) { return seconds_on(CLOCK_MONOTONIC); }

double clock_calendar_seconds(void) { return seconds_on(CLOCK_REALTIME); }

static label date_text(struct tm *(*split)(const time_t *, struct tm *), time_t moment) {
    struct tm parts;
    label result;
    if (!split(&moment, &parts) ||
        !strftime(result.text, sizeof result.text, "%Y-%m-%d %H:%M:%S", &parts))
        return label_of("1970-01-01 00:00:00");
    return result;
}

label clock_utc_text(void) { return date_text(gmtime_r, time(NULL)); }

label clock_local_text(double calendar_seconds) {
    return date_text(localtime_r, (time_t)calendar_seconds);
}
