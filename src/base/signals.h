/* The ways in which the system and the user ask a program to stop. Use them through stop.h. */
#pragma once

#include "base/failure.h"

/* From now on each such request calls `on_request`, on another thread. */
bool signals_watch(void (*on_request)(void), failure *why);

/* After the first of these has been called, the second returns at once. */
void signals_end_sleep(void);
void signals_sleep(double seconds);
