#include "base/held_files.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"

#include <errno.h>
#include <math.h>

static const double BRIEF_SECONDS = 0.5, QUIET_SECONDS = 1, STOPPING_SECONDS = 3;

bool await_release(file_wait *wait) {
    if (errno != HELD_OPEN || (wait->is_brief && wait->seconds > BRIEF_SECONDS) ||
        wait->seconds_stopping > STOPPING_SECONDS)
        return false;
    if (wait->seconds > QUIET_SECONDS && !wait->is_announced) {
        log_note("waiting: another program holds %s open; close it there", wait->name);
        wait->is_announced = true;
    }
    const double pause = fmin(0.001 + wait->seconds / 8, 0.25);
    clock_sleep(pause);
    wait->seconds += pause;
    if (stop_requested()) wait->seconds_stopping += pause;
    return true;
}

descriptor open_when_free(const char *name, open_mode mode) {
    for (file_wait wait = {.name = name};;) {
        const descriptor file = disk_open(name, mode);
        if (file != NO_FILE || !await_release(&wait)) return file;
    }
}

bool rename_when_free(const char *from, const char *to) {
    const label names = label_of("%s or %s", from, to);
    for (file_wait wait = {.name = names.text}; !disk_rename(from, to);) {
        if (!await_release(&wait)) return false;
    }
    return true;
}

bool remove_when_free(const char *file) {
    for (file_wait wait = {.name = file}; !disk_remove(file);) {
        if (!await_release(&wait)) return false;
    }
    return true;
}
