// What the kernels tell the host for the exact check. This file is both C and OpenCL C.
#ifndef CLLUCAS_KERNELS_SUMS_H
#define CLLUCAS_KERNELS_SUMS_H

// The usual prime q. It is 7 modulo 8, so 2 is a square and has the order (q - 1) / 2. That is a
// prime too, so 2 has a root of every transform's length.
#define CHECK_PRIME 1048343

// The two sums over the words of some bands, modulo q. Each band adds a number from 1 to 2 q - 1,
// in at most two launches. So a total neither wraps round, nor is ever all zeros or all ones.
// With the wide prime of 2^p + 1 (reduction.cl) it may be any number.
typedef struct {
    unsigned digits, carries;
} device_sums;

#define BANDS_PER_SUM 1024
#define GREATEST_SUM (2u * BANDS_PER_SUM * (2 * CHECK_PRIME - 1))

// The size of the log, in device_sums. One launch of a batch may carry tens of thousands of values.
#define SUM_LOG_SIZE 32768
#define BATCH_SUM_LOG_SIZE 262144

#endif
