/* Windows refuses to open, replace or remove a file that an editor or a virus scanner holds open.
 * These wait until it is free, or for a few seconds after a request to stop. They fail as in
 * disk.h. */
#pragma once

#include "base/disk.h"

/* One wait for a file. Begin with only its name set. */
typedef struct {
    const char *name;
    bool is_brief; /* for a file that is not worth holding up the work */
    bool is_announced;
    double seconds, seconds_stopping;
} file_wait;

/* Call this after a call on the file has failed. It pauses and returns true if another try is
 * worthwhile. */
bool await_release(file_wait *wait);

descriptor open_when_free(const char *name, open_mode mode);
bool rename_when_free(const char *from, const char *to);
bool remove_when_free(const char *file);
