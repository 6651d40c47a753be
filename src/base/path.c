#include "base/path.h"

#include "base/disk.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

path path_of(const char *format, ...) {
    path result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

const char *path_last_part(const char *file) {
    for (const char *slash = NULL; (slash = strpbrk(file, FOLDER_SEPARATORS));) file = slash + 1;
    return file;
}

/* A root, as / or C:\ is, keeps its separator. */
path path_folder(const char *file) {
    const int size = (int)(path_last_part(file) - file);
    if (size == 0) return path_of(".");
    return path_of("%.*s", size == 1 || file[size - 2] == ':' ? size : size - 1, file);
}

bool path_absolute(const char *name, path *absolute, failure *why) {
    path current = {""};
    const bool is_absolute = disk_is_absolute(name);
    if (!is_absolute && !disk_current_folder(current.text))
        return fail_errno(why, "cannot find the current folder");
    *absolute = is_absolute || strcmp(name, ".") == 0
                    ? path_of("%s", is_absolute ? name : current.text)
                    : path_of("%s%c%s", current.text, FOLDER_SEPARATORS[0], name);
    return true;
}

path path_followed(const char *name) {
    path target;
    return disk_follow_links(name, target.text) ? target : path_of("%s", name);
}
