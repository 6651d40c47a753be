#include "opencl/source.h"

#include "base/text.h"
#include "opencl/embedded.h"

#include <inttypes.h>
#include <string.h>

void source_define(FILE *out, const char *name, uint32_t value) {
    fprintf(out, "#define %s %" PRIu32 "\n", name, value);
}

void source_include(FILE *out, const char *names) {
    label list = label_of("%s", names);
    for (char *rest = list.text; rest;) {
        const char *name = strsep(&rest, " ");
        fprintf(out, "#line 1 \"%s\"\n%s", name, embedded_kernel(name));
    }
}
