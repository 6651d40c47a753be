// What the column pass finds wrong with its words, on the way to the status.

// The worst round-off and overflow that one thread has seen.
typedef struct {
    uint roundoff; // as in device_status
    uint overflow; // any of OVERFLOW_BITS
} monitor;

#define OVERFLOW_BITS 0xfff00000u

// `worst` gathers the group's round-off, so that only one thread need update the status.
INLINE monitor start_monitor(local uint *worst) {
    if (get_local_id(0) == 0) *worst = 0;
    const monitor nothing = {0, 0};
    return nothing;
}

INLINE void report(monitor seen, local uint *worst, volatile global device_status *status) {
    atomic_max(worst, seen.roundoff);
    sync_group();
    if (get_local_id(0) == 0) atomic_max(&status->roundoff, *worst);
    if (seen.overflow & OVERFLOW_BITS) atomic_or(&status->overflow, 1);
}
