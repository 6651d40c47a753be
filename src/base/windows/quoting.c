#include "base/path.h"

/* No name holds a double quote. A backslash before the last one would hide it. */
path path_for_shell(const char *name) {
    return path_of("\"%s%s\"", name, *path_last_part(name) ? "" : ".");
}
