/* Preloaded into the program, to make one change to a file go wrong.
 *
 * DISK_FAULT=fail:N   the Nth write, sync, close, rename, link or unlink fails as on a full disk
 * DISK_FAULT=full:N   so does every write from the Nth call on
 * DISK_FAULT=kill:N   the process is killed just before that call
 * DISK_FREE=N         the disk claims to have N bytes free
 * DISK_QUICK=1        only loads the shim, which never waits for a sync: no test cuts the power
 *
 * It says "shim struck" on standard error, so that a test knows when N is past the last call. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool strikes(bool is_write) {
    static atomic_long calls;
    const char *fault = getenv("DISK_FAULT");
    if (!fault) return false;
    const long call = ++calls, planned = strtol(strchr(fault, ':') + 1, NULL, 10);
    if (strncmp(fault, "full", 4) == 0 ? !is_write || call < planned : call != planned)
        return false;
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
    return is_written_file(fd) && strikes(true) ? -1 : REAL(write)(fd, buf, n);
}

int close(int fd) {
    const bool struck = is_written_file(fd) && strikes(false);
    const int result = REAL(close)(fd);
    return struck ? -1 : result;
}

int fsync(int fd) { return strikes(false) ? -1 : 0; }
int rename(const char *old, const char *new) {
    return strikes(false) ? -1 : REAL(rename)(old, new);
}
int link(const char *from, const char *to) { return strikes(false) ? -1 : REAL(link)(from, to); }
int unlink(const char *name) { return strikes(false) ? -1 : REAL(unlink)(name); }

int statvfs(const char *file, struct statvfs *buf) {
    const int result = REAL(statvfs)(file, buf);
    const char *free_bytes = getenv("DISK_FREE");
    if (free_bytes) buf->f_bavail = strtoul(free_bytes, NULL, 10) / buf->f_frsize;
    return result;
}
