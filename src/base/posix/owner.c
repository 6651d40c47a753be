/* Root in another user's folder. That user can write the settings, the queue and every name there,
 * so none of them may be obeyed with root's rights. */
#include "base/process.h"

#include "base/memory.h"
#include "base/path.h"

#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GROUPS = 1024, MOST_GPU_GROUPS = 16 };

/* A container's device files may belong to groups that have no name there. */
static int add_gpu_groups(gid_t *groups, int count) {
    static const char *const NAMES[] = {"render", "video"};
    const int limit = count + MOST_GPU_GROUPS;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const struct group *named = getgrnam(NAMES[i]);
        if (named) groups[count++] = named->gr_gid;
    }
    glob_t devices;
    if (glob("/dev/{kfd,dri/render*,nvidia*}", GLOB_BRACE, NULL, &devices) != 0) return count;
    for (size_t i = 0; i < devices.gl_pathc && count < limit; i++) {
        struct stat device;
        if (stat(devices.gl_pathv[i], &device) == 0 && device.st_gid != 0 &&
            (count == 0 || device.st_gid != groups[count - 1]))
            groups[count++] = device.st_gid;
    }
    globfree(&devices);
    return count;
}

static bool may_write_in(const char *folder) { return folder && disk_may_write_in(folder); }

/* Drivers keep their caches under the home, and some fail without one. A service's user has none,
 * and gets the working folder. */
static bool take_environment(const struct passwd *owner) {
    const char *home = owner && may_write_in(owner->pw_dir) ? owner->pw_dir : "/proc/self/cwd";
    return setenv("HOME", home, 1) == 0 &&
           (may_write_in(getenv("XDG_CACHE_HOME")) || unsetenv("XDG_CACHE_HOME") == 0) &&
           (!owner ||
            (setenv("USER", owner->pw_name, 1) == 0 && setenv("LOGNAME", owner->pw_name, 1) == 0));
}

bool process_become_folder_owner(failure *why) {
    struct stat folder;
    if (geteuid() != 0) return true;
    if (stat(".", &folder) != 0) return fail_errno(why, "cannot read the working folder");
    if (folder.st_uid == 0) return true;

    const struct passwd *owner = getpwuid(folder.st_uid);
    /* A user with no entry has no group of its own, and must not get root's. */
    const gid_t main_group = owner ? owner->pw_gid : folder.st_gid ? folder.st_gid : folder.st_uid;
    gid_t groups[MOST_GROUPS + MOST_GPU_GROUPS];
    int count = owner ? MOST_GROUPS : 0;
    if (owner && getgrouplist(owner->pw_name, main_group, groups, &count) < 0) count = MOST_GROUPS;
    count = add_gpu_groups(groups, count);
    return (setgroups((size_t)count, groups) == 0 && setgid(main_group) == 0 &&
            setuid(folder.st_uid) == 0 && take_environment(owner)) ||
           fail_errno(why, "cannot become the owner of the working folder");
}
