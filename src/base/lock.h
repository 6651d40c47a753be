/* Locks between processes, on one machine or on several that share a folder. */
#ifndef CLLUCAS_BASE_LOCK_H
#define CLLUCAS_BASE_LOCK_H

#include "base/files.h"
#include "base/text.h"

typedef enum { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED } lock_outcome;

/* A file that names its owner, who holds the system's lock on it. The system lets go of that when
 * the owner dies, so a dead owner needs no timeout and a slow one is never robbed. */
typedef struct {
    int descriptor;
    path file;
} file_lock;

/* The file appears whole, so an empty one belongs to a program that locks by creating it, and is
 * respected for as long as it exists. When busy, `why` says who has it. */
lock_outcome lock_try(file_lock *lock, const char *file, failure *why);

/* Waits until the lock is free. Fails if a stop is requested meanwhile. */
bool lock_wait(file_lock *lock, const char *file, failure *why);

void lock_release(file_lock *lock);

bool lock_is_ours(const file_lock *lock); /* false if another has taken it over */
bool lock_is_held(const char *file);      /* by a living process */

#endif
