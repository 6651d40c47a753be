#include "engine/plan/h100.h"

enum { H100_GENERATION = 90, H100_UNITS = 132, H100_LOCAL_MEMORY = 227 << 10 };

/* Between these lengths, in K, the model's plans were timed against others of up to so many
 * threads. */
enum { SHORTEST_TIMED = 40, LONGEST_TIMED = 36864, MOST_THREADS_TIMED = 512 };

/* Only the plans that beat the model's are here, in order of length. */
const h100_row H100_ROWS[] = {
    {40, "resident:64x1:4.8.4x2:6.8.4x1"},                         /* 48K */
    {56, "resident:64x1:4.8.4x2i:8.8.4x1"},                        /* 64K */
    {65, "resident:96x1:4.6.8x2:6.8.4x1"},                         /* 72K */
    {75, "resident:96x1:4.8.6x2i:8.8.4x1"},                        /* 96K */
    {100, "resident:128x1:4.8.8x2i:8.8.4x1"},                      /* 128K */
    {135, "resident:128x1:6.8.6x2i:8.8.4x2"},                      /* 144K */
    {150, "resident:128x1:6.8.8x2i:8.8.4x2"},                      /* 192K */
    {200, "resident:256x1:4.8.8x4w:8.16.4x1"},                     /* 256K */
    {280, "resident:256x1:6.12.8x2i:8.8.4x4"},                     /* 288K */
    {352, "resident:128x2:6.8.8x2i:10.12.4x1"},                    /* 360K */
    {384, "resident:128x2:6.8.8x2i:8.16.4x1"},                     /* 384K */
    {400, "resident:160x2:5.10.8x2i:8.16.4x1"},                    /* 400K */
    {432, "resident:128x2:8.8.8x2i:8.14.4x1"},                     /* 448K */
    {540, "resident:160x3:7.10.8x2i:8.16.4x1"},                    /* 560K */
    {600, "resident:128x3:8.8.8x2i:10.12.5x1"},                    /* 600K */
    {672, "resident:256x2:6.14.8x2i:8.16.4x2"},                    /* 672K */
    {800, "resident:256x2:8.13.4x4i:8.16.8x1"},                    /* 832K */
    {864, "resident:256x2:8.6.9x4i:8.16.8x1"},                     /* 864K */
    {1040, "resident:256x2:10.13.4x4i:8.16.8x1"},                  /* 1040K */
    {1080, "resident:128x3:12.16.4x2i:8.12.8x1"},                  /* 1152K */
    {1200, "resident:256x2:10.6.10x4i:8.16.8x2"},                  /* 1200K */
    {1280, "resident:256x2:10.16.4x4i:8.16.8x2"},                  /* 1280K */
    {1344, "resident:128x4:11.16.4x2i:8.16.8x1"},                  /* 1408K */
    {1600, "resident:256x2:13.8.8x4i:8.16.8x2"},                   /* 1664K */
    {1800, "resident:256x2:15.8.8x4i:8.16.8x2"},                   /* 1920K */
    {2048, "resident:128x4:16.16.4x2i:8.16.8x1"},                  /* 2048K */
    {2080, "resident:128x4:16.16.4x2i:10.13.8x1"},                 /* 2080K */
    {2304, "resident:256x2:18.8.8x4i:8.16.8x2"},                   /* 2304K */
    {2560, "resident:256x2:20.8.8x4i:8.16.8x2"},                   /* 2560K */
    {2688, "resident:512x1:11.16.8x4w2ips:8.16.8x4p"},             /* 2816K */
    {2880, "resident:256x2:12.16.8x2wip:8.16.8x2wp"},              /* 3072K */
    {3200, "resident:256x2:13.16.8x2wip:8.16.8x2wp"},              /* 3328K */
    {3456, "resident:256x2:14.16.8x2wip:8.16.8x2wp"},              /* 3584K */
    {3600, "resident:512x1:15.16.8x4w2ips:15.16.4x4wp"},           /* 3600K */
    {4160, "resident:512x1:18.10.12x4w4ips:8.16.8x4wp+12"},        /* 4320K */
    {6400, "resident:512x1:13.16.8x4w2ips+10:16.16.8x2wp+12"},     /* 6656K */
    {6912, "resident:512x1:14.16.8x4w2ips+10:16.16.8x2wp+12"},     /* 7168K */
    {7200, "resident:512x1:15.16.8x4w2ips+10:15.16.8x2wp+12"},     /* 7200K */
    {12800, "resident:512x1:13.16.8x4w2ips+10:8.16.4.8x1w2p+12"},  /* 13312K */
    {13824, "resident:512x1:16.16.8x4w2ips+10:15.15.4.4x1wp+12"},  /* 14400K */
    {16640, "resident:512x1:13.16.8x4w2ips+10:10.16.4.8x1wp+12"},  /* 16640K */
    {17280, "resident:512x1:18.10.12x4w4ips+10:8.16.4.8x1w2p+12"}, /* 17280K */
    {21504, "resident:512x1:16.16.8x4w2ips+10:14.12.4.8x1w2p+12"}, /* 21504K */
    {27648, "resident:512x1:18.16.12x2w2ips+10:8.16.4.8x1w2p+12"}, /* 27648K */
    {34560, "resident:512x1:18.16.12x2w2ips+10:10.16.4.8x1wp+12"}, /* 34560K */
    {35840, "resident:512x1:16.16.14x2w2ips+10:10.16.4.8x1wp+12"}, /* 35840K */
    {36864, "resident:512x1:18.8.4.8x2w4ips+10:8.16.4.8x1w2p+12"}, /* 36864K */
    {0, NULL},
};

bool is_whole_h100(const plan_limits *limits) {
    return limits->ptx_generation == H100_GENERATION && limits->units == H100_UNITS &&
           limits->local_memory == H100_LOCAL_MEMORY;
}

bool h100_memory_find(const device_info *device, memory_speed *speed) {
    const plan_limits whole = limits_of(device, &(engine_request){0});
    if (is_whole_h100(&whole)) *speed = whole.memory;
    return is_whole_h100(&whole);
}

bool h100_was_timed(const arithmetic *numbers, uint32_t words, const plan_limits *limits) {
    return is_whole_h100(limits) && numbers == &FFT_ARITHMETIC && words >= SHORTEST_TIMED << 10 &&
           words <= LONGEST_TIMED << 10 && limits->max_threads >= MOST_THREADS_TIMED;
}

bool h100_plan_find(const arithmetic *numbers, uint32_t words, const plan_limits *limits,
                    device_plan *plan) {
    if (!is_whole_h100(limits) || numbers != &FFT_ARITHMETIC) return false;
    for (const h100_row *row = H100_ROWS; row->plan && row->from_k << 10 <= words; row++) {
        if (plan_parse(row->plan, plan, &(failure){0}) && plan_length(plan) >= words) return true;
    }
    return false;
}
