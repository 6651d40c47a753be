/* Locks between processes, on one machine or on several that share a folder. */
#pragma once

#include "base/files.h"
#include "base/text.h"

typedef enum { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED } lock_outcome;

/* A file that names its owner, who holds the system's lock on it. The system lets go of that when
 * the owner dies, so a dead owner needs no timeout and a slow one is never robbed. */
typedef struct {
    descriptor opened;
    path file; /* empty unless it is held */
} file_lock;

/* For a lock that only cllucas takes. When it is busy, `why` says who has it. */
lock_outcome lock_try(file_lock *lock, const char *file, failure *why);

/* Waits until the lock is free. Fails if a stop is requested meanwhile. */
bool lock_wait(file_lock *lock, const char *file, failure *why);

/* The same for a file that AutoPrimeNet and CUDALucas share. They lock it by creating an empty
 * <file>.lck, which is respected for as long as it exists. */
lock_outcome shared_lock_try(file_lock *lock, const char *shared_file, failure *why);
bool shared_lock_wait(file_lock *lock, const char *shared_file, failure *why);

/* Removes such a lock if we left it in a crash, since those programs would wait for it for ever. */
void shared_lock_recover(const char *shared_file);

void lock_release(file_lock *lock); /* if it is held */
#define auto_lock RELEASED_BY(lock_release) file_lock

bool lock_is_ours(const file_lock *lock); /* false if another has taken it over */
bool lock_is_held(const char *file);      /* by a living process */
