#include "base/path.h"

bool path_is_absolute(const char *name) { return name[0] == '/'; }

path path_for_shell(const char *name) {
    path quoted = {"'"};
    for (; *name; name++)
        quoted =
            *name == '\'' ? path_of("%s'\\''", quoted.text) : path_of("%s%c", quoted.text, *name);
    return path_of("%s'", quoted.text);
}
