#include "engine/plan/h100.h"

enum { H100_GENERATION = 90, H100_UNITS = 132, H100_LOCAL_MEMORY = 227 << 10 };

/* A length that suits the chip beats an awkward one that is shorter by up to this much. */
static const double MOST_EXTRA_LENGTH = 1.4;

/* In order of length. Each plan is faster than all that follow it. */
const char *const H100_PLANS[] = {
    "resident:64x1:4.8.4x2:6.8.4x1",                   /* 48K */
    "resident:64x1:4.8.4x2:8.8.4x1",                   /* 64K */
    "resident:96x1:4.6.8x2:6.8.4x1",                   /* 72K */
    "resident:96x1:4.12.4x2:8.8.4x1",                  /* 96K */
    "resident:128x1:4.8.8x2:8.8.4x1",                  /* 128K */
    "resident:192x1:4.10.4x4:8.16.4x1",                /* 160K */
    "resident:256x1:3.8.8x4w:8.16.4x1",                /* 192K */
    "resident:256x1:4.8.8x4w:8.16.4x1",                /* 256K */
    "resident:384x1:6.8.8x4w:6.10.8x2",                /* 360K */
    "resident:384x1:6.8.8x4w:8.16.4x2",                /* 384K */
    "resident:384x1:7.8.8x4w:8.16.4x2",                /* 448K */
    "resident:256x1:16.1.16x8:8.16.8x1",               /* 512K */
    "resident:160x3:8.8.8x2w:8.16.5x1",                /* 640K */
    "resident:192x2:10.4.10x4w:8.16.8x1w",             /* 800K */
    "resident:256x2:16.1.16x8:14.16.8x1w",             /* 896K */
    "resident:256x1:16.1.16x16:16.16.8x1w",            /* 1024K */
    "resident:128x3:15.12.4x2w:6.16.8x1w",             /* 1080K */
    "resident:128x3:12.16.4x2:8.12.8x1",               /* 1152K */
    "resident:160x3:16.10.4x4w:8.16.8x1w",             /* 1280K */
    "resident:128x3:16.8.4x4w:12.16.8x1",              /* 1536K */
    "resident:256x2:14.8.4x8w:16.16.8x1w",             /* 1792K */
    "resident:256x2:16.8.4x8w:16.16.8x1w",             /* 2048K */
    "resident:128x3:12.16.4x2:12.16.8x1",              /* 2304K */
    "resident:256x2:10.16.4x4w:16.16.8x1w",            /* 2560K */
    "resident:128x2:16.8.4x4wp:16.16.12x1wp",          /* 3072K */
    "resident:256x2:14.16.4x4wp:16.16.8x1wp",          /* 3584K */
    "resident:256x2:15.8.8x4wp:16.16.8x1wp",           /* 3840K */
    "resident:256x2:16.8.8x4wp:16.16.8x1wp",           /* 4096K */
    "resident:512x1:20.8.7x8w2p+6:16.16.8x2wp+10",     /* 4480K */
    "resident:512x1:18.8.8x8w2p+6:16.16.8x2wp+10",     /* 4608K */
    "resident:512x1:20.6.10x8w2p+6:16.16.8x2wp+10",    /* 4800K */
    "resident:512x1:20.8.8x8w2p+6:16.16.8x2wp+12",     /* 5120K */
    "resident:512x1:14.16.8x4wp+12:12.16.8x2wp+14",    /* 5376K */
    "resident:512x1:11.16.8x4w2p+12:16.16.8x2wp+14",   /* 5632K */
    "resident:512x1:15.16.8x4w2p+12:12.16.8x2wp+14",   /* 5760K */
    "resident:512x1:12.16.8x4w2p+12:16.16.8x2wp+14",   /* 6144K */
    "resident:512x1:13.16.8x4w2p+12:16.16.8x2wp+14",   /* 6656K */
    "resident:512x1:14.16.8x4w2p+12:16.16.8x2wp+14",   /* 7168K */
    "resident:512x1:15.16.8x4w2p+12:16.16.8x2wp+14",   /* 7680K */
    "resident:512x1:16.16.8x4w2p+12:16.16.8x2wp+8",    /* 8192K */
    "resident:512x1:20.13.8x4w2p+12:16.16.8x2wp+8",    /* 8320K */
    "resident:512x1:18.12.10x4w2p+9:16.16.8x2wp+10",   /* 8640K */
    "resident:512x1:20.16.7x4w2p+12:16.16.8x2wp+14",   /* 8960K */
    "resident:512x1:18.16.8x4w2p+12:16.16.8x2wp+14",   /* 9216K */
    "resident:512x1:20.15.8x4w2p+12:16.16.8x2wp+14",   /* 9600K */
    "resident:512x1:20.16.8x4w2p+12:16.16.8x2wp+14",   /* 10240K */
    "resident:512x1:14.16.8x4w2p+12:12.8.4.8x1wp+12",  /* 10752K */
    "resident:512x1:15.16.8x4w2p+12:12.8.4.8x1wp+12",  /* 11520K */
    "resident:512x1:16.16.8x4w2p+12:12.8.4.8x1wp+12",  /* 12288K */
    "resident:512x1:13.16.8x4wp+12:16.8.4.8x1wp+12",   /* 13312K */
    "resident:512x1:16.16.8x4w2p+12:14.16.4.4x1wp+12", /* 14336K */
    "resident:512x1:15.16.8x4w2p+12:16.16.4.4x1wp+12", /* 15360K */
    "resident:512x1:16.16.8x4wp+12:16.8.4.8x1wp+12",   /* 16384K */
    "resident:512x1:20.13.8x4w2p+12:16.16.4.4x1wp+12", /* 16640K */
    "resident:512x1:18.15.8x4w2p+12:16.16.4.4x1wp+12", /* 17280K */
    "resident:512x1:20.16.7x4w2p+12:16.16.4.4x1wp+12", /* 17920K */
    "resident:512x1:18.16.8x4w2p+16:16.16.4.4x1wp+16", /* 18432K */
    "resident:512x1:20.15.8x4w2p+12:16.16.4.4x1wp+12", /* 19200K */
    "resident:512x1:20.16.8x4w2p+12:16.16.4.4x1wp+12", /* 20480K */
    "pipelined:128x4:16.1.8x16p:12.1.7x32:8.16.8x1w",  /* 21504K */
    "pipelined:128x4:16.1.8x16p:11.1.8x32:8.16.8x1w",  /* 22528K */
    "pipelined:128x4:16.1.8x16p:12.1.8x32:8.16.8x1w",  /* 24576K */
    "pipelined:128x4:16.1.8x16p:13.1.8x16:8.16.8x1w",  /* 26624K */
    "pipelined:128x4:12.1.16x8p:9.1.8x32:8.16.8x1w",   /* 27648K */
    "pipelined:128x3:16.1.8x16p:7.1.8x64:16.16.8x1w",  /* 28672K */
    "pipelined:128x4:16.1.8x16p:15.1.8x16:8.16.8x1w",  /* 30720K */
    "pipelined:256x2:16.1.16x16p:8.1.8x64:8.16.8x2w",  /* 32768K */
    "pipelined:128x4:12.1.16x8p:12.1.8x32:8.16.8x1w",  /* 36864K */
    NULL,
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

bool h100_plan_find(const arithmetic *numbers, uint32_t words, device_plan *plan) {
    failure ignored;
    for (size_t i = 0; H100_PLANS[i]; i++) {
        if (plan_parse(H100_PLANS[i], plan, &ignored) && plan_length(plan) >= words)
            return plan->numbers == numbers && plan_length(plan) <= words * MOST_EXTRA_LENGTH;
    }
    return false;
}
