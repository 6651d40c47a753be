#include "base/path.h"

#include <ctype.h>
#include <string.h>

bool path_is_absolute(const char *name) {
    return strspn(name, FOLDER_SEPARATORS) > 0 ||
           (isalpha((unsigned char)name[0]) && name[1] == ':');
}

/* No name holds a double quote. A backslash before the last one would hide it. */
path path_for_shell(const char *name) {
    return path_of("\"%s%s\"", name, *path_last_part(name) ? "" : ".");
}
