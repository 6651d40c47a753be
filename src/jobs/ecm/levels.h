/* The customary levels of ECM. Each has the bound and the number of curves that would find a factor
 * of so many digits about two times in three. */
#pragma once

#include "base/json_file.h"

typedef struct {
    uint32_t digits;
    uint64_t b1;
    uint32_t curves; /* with B2 = 100 B1 */
} ecm_level;

/* The first level that these results of ECM have not completed, with the curves that it still
 * lacks. After the last comes the last again. */
ecm_level level_after(const json_t *results);

uint32_t level_digits(uint64_t b1); /* of the last level that it reaches, or 0 */
