#include "base/lock.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char OWNER_PREFIX[] = "cllucas process ";
static const double QUIET_WAIT_SECONDS = 0.5;

static bool hold(int descriptor) {
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

static bool still_named(int descriptor, const char *file) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(file, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* Fills and locks a draft, then links it to the name, which fails if the name exists. The sync
 * keeps a power cut from leaving an empty file, which would pass for another program's. */
static lock_outcome create(file_lock *lock, const char *file, failure *why) {
    const path draft = path_of("%s.%016" PRIx64, file, host_random());
    const label owner = label_of("%s%d on %s\n", OWNER_PREFIX, host_process_id(), host_name().text);
    const size_t size = strlen(owner.text);
    const int descriptor = open(draft.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool taken = descriptor >= 0 && hold(descriptor) &&
                       write(descriptor, owner.text, size) == (ssize_t)size &&
                       fdatasync(descriptor) == 0 && link(draft.text, file) == 0;
    const lock_outcome outcome = taken ? LOCK_TAKEN : errno == EEXIST ? LOCK_BUSY : LOCK_FAILED;
    if (!taken) fail_errno(why, "cannot lock %s", file);
    unlink(draft.text);
    if (taken) {
        *lock = (file_lock){descriptor, path_of("%s", file)};
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return outcome;
}

/* Removes the file if its owner was one of ours and has died. True if the name is free now. */
static bool clear_if_stale(const char *file, failure *why) {
    const int descriptor = open(file, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return errno == ENOENT || fail_errno(why, "%s is held", file);
    label owner = {""};
    const bool ours = read(descriptor, owner.text, sizeof owner.text - 1) > 0 &&
                      strncmp(owner.text, OWNER_PREFIX, strlen(OWNER_PREFIX)) == 0;
    const bool cleared =
        ours && hold(descriptor) && (!still_named(descriptor, file) || unlink(file) == 0);
    close(descriptor);
    return cleared ||
           fail(why, "%s is held by %s", file,
                ours ? trim(owner.text) : "another program; remove it if none is running");
}

lock_outcome lock_try(file_lock *lock, const char *file, failure *why) {
    for (;;) {
        if (!clear_if_stale(file, why)) return LOCK_BUSY;
        const lock_outcome outcome = create(lock, file, why);
        if (outcome != LOCK_BUSY) return outcome;
        struct stat about;
        if (lstat(file, &about) == 0 && S_ISLNK(about.st_mode)) return LOCK_BUSY;
    }
}

bool lock_wait(file_lock *lock, const char *file, failure *why) {
    const double start = clock_seconds();
    bool announced = false;
    for (;;) {
        const lock_outcome outcome = lock_try(lock, file, why);
        if (outcome != LOCK_BUSY) return outcome == LOCK_TAKEN;
        const double waited = clock_seconds() - start;
        if (waited < QUIET_WAIT_SECONDS) {
            clock_sleep(0.001 + waited / 8); /* even when stopping: our own locks are brief */
            continue;
        }
        if (!announced) log_note("waiting: %s", why->text);
        announced = true;
        if (stop_sleep(fmin(waited / 8, 1))) continue;
        why->blame = BLAME_STOP;
        return false;
    }
}

bool lock_is_ours(const file_lock *lock) { return still_named(lock->descriptor, lock->file.text); }

void lock_release(file_lock *lock) {
    if (lock_is_ours(lock)) unlink(lock->file.text); /* if this fails, the file is merely stale */
    close(lock->descriptor);
    lock->descriptor = -1;
}

bool lock_is_held(const char *file) {
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    struct flock holder = {.l_type = F_RDLCK};
    const bool held = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(descriptor);
    return held;
}
