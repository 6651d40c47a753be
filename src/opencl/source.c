#include "opencl/source.h"

#include "base/text.h"
#include "opencl/embedded.h"

#include <inttypes.h>
#include <string.h>

void source_define(text_builder *out, const char *name, uint32_t value) {
    text_add(out, "#define %s %" PRIu32 "\n", name, value);
}

void source_include(text_builder *out, const char *names) {
    label list = label_of("%s", names);
    for (char *rest = list.text; rest;) {
        const char *name = strsep(&rest, " ");
        text_add(out, "#line 1 \"%s\"\n%s", name, embedded_kernel(name));
    }
}
