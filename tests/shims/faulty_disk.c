/* Preloaded into the program, to make one change to a file go wrong.
 *
 * DISK_FAULT=fail:N   the Nth write, sync, close, rename, link or unlink fails as on a full disk
 * DISK_FAULT=kill:N   the process is killed just before that call
 * DISK_FREE=N         the disk claims to have N bytes free
 * DISK_SICK=text      every open of a file with this in its name fails with an input/output error
 * DISK_NO_ROOM=text   every rename to a name with this in it fails as on a full disk
 * DISK_ROOM_WITH=file but not once this file exists
 * DISK_PLAIN=1        there are no links, no leases, and no renames but the plain one, as on FAT
 * DISK_RACE=command   a shell runs this just before the first exchange of two files
 * DISK_AFTER=command  and this just after the second
 * DISK_CLAIM=command  and this between reading the queue and claiming the first job in it
 * DISK_SYSTEM=folder  /sys/bus/pci and /dev/nvidia* are looked for under this folder
 * DISK_QUICK=1        only loads the shim, which never waits for a sync: no test cuts the power
 *
 * It says "shim struck" on standard error, so that a test knows when N is past the last call. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool strikes(void) {
    static atomic_long calls;
    const char *fault = getenv("DISK_FAULT");
    if (!fault) return false;
    const long call = ++calls, planned = strtol(strchr(fault, ':') + 1, NULL, 10);
    if (call != planned) return false;
    fputs("shim struck\n", stderr);
    if (strncmp(fault, "kill", 4) == 0) kill(getpid(), SIGKILL);
    errno = ENOSPC;
    return true;
}

static bool is_written_file(int fd) {
    struct stat about;
    return fd > STDERR_FILENO && fstat(fd, &about) == 0 && S_ISREG(about.st_mode) &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

ssize_t write(int fd, const void *buf, size_t n) {
    return is_written_file(fd) && strikes() ? -1 : REAL(write)(fd, buf, n);
}

int close(int fd) {
    const bool struck = is_written_file(fd) && strikes();
    const int result = REAL(close)(fd);
    return struck ? -1 : result;
}

int fsync(int fd) { return strikes() ? -1 : 0; }

static bool refuses(bool is_refused, int code) {
    if (is_refused) errno = code;
    return is_refused;
}

static bool has_text(const char *name, const char *setting) {
    const char *text = getenv(setting);
    return text && strstr(name, text);
}

static const char *redirected(const char *name) {
    static _Thread_local char moved[PATH_MAX];
    const char *folder = getenv("DISK_SYSTEM");
    if (!folder || (strstr(name, "/sys/bus/pci") != name && strstr(name, "/dev/nvidia") != name))
        return name;
    snprintf(moved, sizeof moved, "%s%s", folder, name);
    return moved;
}

DIR *opendir(const char *name) { return REAL(opendir)(redirected(name)); }
int stat(const char *file, struct stat *buf) { return REAL(stat)(redirected(file), buf); }

static void run_once(const char *setting) {
    const char *given = getenv(setting);
    if (!given) return;
    char *command = strdup(given);
    unsetenv(setting);
    if (system(command) == 0) fputs("shim raced\n", stderr); /* NOLINT(cert-env33-c) */
    free(command);
}

int open(const char *file, int oflag, ...) {
    if (fnmatch("cllucas-*/*.lock", file, 0) == 0 && access("worktodo.txt.lck", F_OK) == 0)
        run_once("DISK_CLAIM");
    va_list rest;
    va_start(rest, oflag);
    const mode_t mode = oflag & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return refuses(has_text(file, "DISK_SICK"), EIO) ? -1
                                                     : REAL(open)(redirected(file), oflag, mode);
}

int fcntl(int fd, int cmd, ...) {
    va_list rest;
    va_start(rest, cmd);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    return refuses(cmd == F_SETLEASE && getenv("DISK_PLAIN"), EINVAL)
               ? -1
               : REAL(fcntl)(fd, cmd, argument);
}

int rename(const char *old, const char *new) {
    const char *relief = getenv("DISK_ROOM_WITH");
    const bool is_full = has_text(new, "DISK_NO_ROOM") && !(relief && access(relief, F_OK) == 0);
    return strikes() || refuses(is_full, ENOSPC) ? -1 : REAL(rename)(old, new);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags) {
    static int exchanges;
    if (flags == RENAME_EXCHANGE) run_once("DISK_RACE");
    const int result = refuses(getenv("DISK_PLAIN"), EINVAL) || strikes()
                           ? -1
                           : REAL(renameat2)(oldfd, old, newfd, new, flags);
    if (flags == RENAME_EXCHANGE && ++exchanges == 2) run_once("DISK_AFTER");
    return result;
}

int link(const char *from, const char *to) {
    return refuses(getenv("DISK_PLAIN"), EPERM) || strikes() ? -1 : REAL(link)(from, to);
}

int unlink(const char *name) { return strikes() ? -1 : REAL(unlink)(name); }

int statvfs(const char *file, struct statvfs *buf) {
    const int result = REAL(statvfs)(file, buf);
    const char *free_bytes = getenv("DISK_FREE");
    if (free_bytes) buf->f_bavail = strtoul(free_bytes, NULL, 10) / buf->f_frsize;
    return result;
}
