#include "base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

double clock_seconds(void) {
    struct timespec now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) abort(); /* POSIX requires this clock */
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void clock_sleep(double seconds) {
    if (!(seconds > 0)) return;
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

static label date_text(struct tm *(*split)(const time_t *, struct tm *)) {
    const time_t now = time(NULL);
    struct tm parts;
    label result;
    if (!split(&now, &parts) || !strftime(result.text, sizeof result.text, "%F %T", &parts))
        return label_of("1970-01-01 00:00:00");
    return result;
}

label clock_utc_text(void) { return date_text(gmtime_r); }

label clock_local_text(void) { return date_text(localtime_r); }
