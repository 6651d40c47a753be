#include "base/lock.h"

#include "base/clock.h"
#include "base/held_files.h"
#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const char OWNER_PREFIX[] = "cllucas process ";
static const double QUIET_WAIT_SECONDS = 0.5;

/* From taking the guard to creating the lock. FAT counts time in steps of two seconds. */
static const double CREATION_SECONDS = 2;

static bool write_owner(descriptor opened) {
    const label owner = label_of("%s%d on %s\n", OWNER_PREFIX, host_process_id(), host_name().text);
    return disk_write(opened, owner.text, strlen(owner.text));
}

static label read_owner(descriptor opened) {
    label owner = {""};
    return disk_read(opened, 0, owner.text, sizeof owner.text - 1, &(size_t){0})
               ? label_of("%s", trim(owner.text))
               : (label){""};
}

/* Reports a failure to lock, and closes the file if it is open. */
static lock_outcome cannot_lock(descriptor opened, const char *file, failure *why) {
    fail_errno(why, "cannot lock %s", file);
    if (opened != NO_FILE) disk_close(opened);
    return LOCK_FAILED;
}

/* Takes the system's lock without writing, so a file that was there keeps its time. */
static lock_outcome take(file_lock *lock, const char *file, failure *why) {
    for (;;) {
        const descriptor opened = open_when_free(file, OPEN_OR_CREATE);
        const hold_outcome held = opened == NO_FILE ? HOLD_FAILED : disk_hold(opened);
        if (held == HOLD_FAILED) return cannot_lock(opened, file, why);
        if (held == HOLD_BUSY) {
            const label owner = read_owner(opened);
            disk_close(opened);
            fail(why, "%s is held by %s", file, owner.text[0] ? owner.text : "another cllucas");
            return LOCK_BUSY;
        }
        if (file_has_name(opened, file)) {
            *lock = (file_lock){opened, path_of("%s", file)};
            return LOCK_TAKEN;
        }
        disk_close(opened); /* its owner has just removed it */
    }
}

lock_outcome lock_try(file_lock *lock, const char *file, failure *why) {
    const lock_outcome outcome = take(lock, file, why);
    /* The name only serves messages, so a full disk is no reason to fail. */
    if (outcome == LOCK_TAKEN && disk_truncate(lock->opened, 0)) write_owner(lock->opened);
    return outcome;
}

/* Whether the guard's last owner was about to create the lock when that appeared. */
static bool was_being_created(const char *file, const file_lock *guard) {
    uint64_t size = 0;
    const double delay = file_time(file) - file_time(guard->file.text);
    return file_size(guard->file.text, &size, &(failure){0}) && size > 0 && delay >= 0 &&
           delay <= CREATION_SECONDS;
}

/* Removes the lock if one of our processes died with it. LOCK_TAKEN means that the name is free. */
static lock_outcome clear_if_stale(const char *file, const file_lock *guard, failure *why) {
    const descriptor opened = open_when_free(file, OPEN_TO_UPDATE);
    if (opened == NO_FILE && errno == ENOENT) return LOCK_TAKEN;
    if (opened == NO_FILE && errno != EACCES) return cannot_lock(opened, file, why);
    const label owner = opened == NO_FILE ? (label){""} : read_owner(opened);
    const bool ours = owner.text[0] ? starts_with(owner.text, OWNER_PREFIX)
                                    : opened != NO_FILE && was_being_created(file, guard);
    const bool is_stale = ours && disk_hold(opened) == HOLD_TAKEN;
    if (is_stale && file_has_name(opened, file) && !remove_when_free(file))
        return cannot_lock(opened, file, why);
    if (opened != NO_FILE) disk_close(opened);
    if (is_stale) return LOCK_TAKEN;
    fail(why, "%s is held by %s", file,
         ours ? owner.text : "another program; remove it if none is running");
    return LOCK_BUSY;
}

/* The sync keeps a power cut from leaving an empty file once the guard has gone. */
static lock_outcome create(file_lock *lock, const char *file, const file_lock *guard,
                           failure *why) {
    if (!write_owner(guard->opened)) return cannot_lock(NO_FILE, file, why);
    const descriptor opened = open_when_free(file, OPEN_NEW);
    if (opened == NO_FILE && errno == EEXIST) {
        fail(why, "%s is held by another program; remove it if none is running", file);
        return LOCK_BUSY;
    }
    if (opened == NO_FILE) return cannot_lock(opened, file, why);
    if (disk_hold(opened) != HOLD_TAKEN || !write_owner(opened) || !disk_sync(opened)) {
        cannot_lock(opened, file, why);
        remove_when_free(file);
        return LOCK_FAILED;
    }
    *lock = (file_lock){opened, path_of("%s", file)};
    return LOCK_TAKEN;
}

static path shared_lock_name(const char *shared_file) { return path_of("%s.lck", shared_file); }
static path guard_name(const char *shared_file) { return path_of("%s.lck.guard", shared_file); }

/* An empty lock is another program's, but ours is empty for a moment too. So a guard is held
 * meanwhile, and written to just before: if we die then, its time shows whose the lock is. */
lock_outcome shared_lock_try(file_lock *lock, const char *shared_file, failure *why) {
    const path file = shared_lock_name(shared_file);
    file_lock guard;
    lock_outcome outcome = take(&guard, guard_name(shared_file).text, why);
    if (outcome != LOCK_TAKEN) return outcome;
    outcome = clear_if_stale(file.text, &guard, why);
    if (outcome == LOCK_TAKEN) outcome = create(lock, file.text, &guard, why);
    if (outcome == LOCK_FAILED && file_exists(file.text)) {
        disk_close(guard.opened);
    } else {
        lock_release(&guard);
    }
    return outcome;
}

void shared_lock_recover(const char *shared_file) {
    auto_lock lock = {0};
    if (file_exists(shared_lock_name(shared_file).text) ||
        file_exists(guard_name(shared_file).text))
        shared_lock_try(&lock, shared_file, &(failure){0});
}

static bool wait_for(lock_outcome (*attempt)(file_lock *, const char *, failure *), file_lock *lock,
                     const char *file, failure *why) {
    const double start = clock_seconds();
    bool announced = false;
    for (;;) {
        const lock_outcome outcome = attempt(lock, file, why);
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

bool lock_wait(file_lock *lock, const char *file, failure *why) {
    return wait_for(lock_try, lock, file, why);
}

bool shared_lock_wait(file_lock *lock, const char *shared_file, failure *why) {
    return wait_for(shared_lock_try, lock, shared_file, why);
}

bool lock_is_ours(const file_lock *lock) { return file_has_name(lock->opened, lock->file.text); }

void lock_release(file_lock *lock) {
    if (!lock->file.text[0]) return;
    if (lock_is_ours(lock))
        remove_when_free(lock->file.text); /* if this fails, the file is merely stale */
    disk_close(lock->opened);
    *lock = (file_lock){.opened = NO_FILE};
}

bool lock_is_held(const char *file) {
    const descriptor opened = disk_open(file, OPEN_TO_READ);
    if (opened == NO_FILE) return false;
    const bool held = disk_is_held(opened);
    disk_close(opened);
    return held;
}
