/* The calls that only Linux has. */

#include "base/disk.h"
#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <unistd.h>

const char *own_program_file(void) { return "/proc/self/exe"; }

bool tie_to_parent(void) {
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && prctl(PR_SET_NAME, "cllucas") == 0;
}

unsigned host_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

/* A process may end at any time, and one that has ended has no command line. */
static void add_program_names(const char *id, listing *names) {
    auto_bytes command = {0}, name = {0};
    failure has_ended;
    if (!file_read_part(path_of("/proc/%s/cmdline", id).text, 0, LONGEST_PATH, &command,
                        &has_ended) ||
        command.size == 0 ||
        !file_read_part(path_of("/proc/%s/comm", id).text, 0, NAME_MAX, &name, &has_ended))
        return;
    /* The first is that of a script too, but is cut to 15 bytes. Under Wine, the second is a path
     * of Windows's. */
    listing_add(names, trim((char *)name.data));
    replace_all((char *)command.data, '\\', '/');
    listing_add(names, path_last_part((char *)command.data));
}

bool host_list_programs(listing *names, failure *why) {
    auto_listing entries = {0};
    if (!folder_list("/proc", "", "", &entries, why)) return false;
    for (size_t i = 0; i < entries.count; i++) {
        if (parse_whole(entries.names[i], &(uint64_t){0}))
            add_program_names(entries.names[i], names);
    }
    return file_exists("/proc/1/comm") ||
           fail(why, "/proc hides other users' programs; under systemd, set ProtectProc=default "
                     "with systemctl edit cllucas");
}

static bool rename_with(unsigned flags, const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, flags) == 0) return true;
    if (errno == ENOSYS || errno == ENOTSUP) errno = EINVAL;
    return false;
}

bool disk_rename_to_new(const char *from, const char *to) {
    return rename_with(RENAME_NOREPLACE, from, to);
}

bool disk_exchange(const char *from, const char *to) {
    return rename_with(RENAME_EXCHANGE, from, to);
}

/* Network file systems refuse a lease for reasons of their own, and know nothing of other machines'
 * writers. */
static bool is_on_network(int opened) {
    struct statfs disk;
    return fstatfs(opened, &disk) != 0 || disk.f_type == NFS_SUPER_MAGIC ||
           disk.f_type == CIFS_SUPER_MAGIC || disk.f_type == SMB2_SUPER_MAGIC;
}

/* Linux grants a read lease only on a file that nobody has open for writing. A writer that comes
 * before the lease is closed would end us with SIGIO, so we ask for a signal that does nothing. */
writer_state disk_ask_for_writer(const char *file) {
    const int opened = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (opened < 0) return NO_WRITER;
    writer_state state = CANNOT_TELL;
    if (!is_on_network(opened) && fcntl(opened, F_SETSIG, SIGURG) == 0) {
        state = fcntl(opened, F_SETLEASE, F_RDLCK) == 0 ? NO_WRITER
                : errno == EAGAIN                       ? WRITER
                                                        : CANNOT_TELL;
    }
    close(opened);
    return state;
}
