#include "base/process.h"

#include "base/memory.h"

#include <string.h>

const char **arguments_with(const char *first, const char *const *arguments) {
    size_t count = 0;
    while (arguments[count]) count++;
    const char **longer = allocate(count + 2, sizeof *longer);
    memcpy(longer + 1, arguments, count * sizeof *longer);
    longer[0] = arguments[0];
    longer[1] = first;
    return longer;
}
