#include "base/path.h"

path path_for_shell(const char *name) {
    path quoted = {"'"};
    for (; *name; name++)
        quoted =
            *name == '\'' ? path_of("%s'\\''", quoted.text) : path_of("%s%c", quoted.text, *name);
    return path_of("%s'", quoted.text);
}
