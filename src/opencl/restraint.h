/* How the user wants a card to be spared. Zeros let it run flat out. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t polite;       /* the device goes idle after this many steps at most */
    uint32_t duty_percent; /* of the time that it may be busy */
    uint32_t max_celsius;
} restraint;
