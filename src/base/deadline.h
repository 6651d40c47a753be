/* Giving up on a call that never returns. */
#pragma once

enum { DEFAULT_HANG_SECONDS = 120 };

void deadline_start_watching(void); /* after stop_start_watching */

/* Brackets calls into a device's driver. If no deadline call comes for `patience` times the hang
 * limit, the process reports that `what` hangs and exits with status 1. Time spent suspended
 * does not count. */
void deadline_set(const char *what, unsigned patience);
void deadline_clear(void);
void deadline_set_limit(unsigned seconds);
unsigned deadline_limit(void);
