// What the kernels tell the host and each other. This file is both C and OpenCL C.
#ifndef CLLUCAS_KERNELS_STATUS_H
#define CLLUCAS_KERNELS_STATUS_H

typedef struct {
    unsigned roundoff;     // the largest so far, in a form that the arithmetic's carry.cl chooses
    unsigned overflow;     // a word or a carry left the range in which it is exact
    unsigned wait_expired; // a group gave up waiting for another, which ends all other waits
    unsigned checksum[2];  // of what was read, plus any error in that of what was written
    unsigned ticket;       // the number that the next group to start will take
} device_status;

#endif
