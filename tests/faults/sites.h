// Where the tests plant faults in a device's work. This file is both C and OpenCL C.
#ifndef CLLUCAS_TESTS_FAULTS_SITES_H
#define CLLUCAS_TESTS_FAULTS_SITES_H

typedef enum {
    // Within a kernel, at a FAULT_SITE, in one thread.
    IN_TILE,
    AFTER_BUTTERFLY,
    IN_WORD,
    IN_DIGIT,
    IN_CARRY,
    IN_MAILBOX,

    // The same in all threads alike, which leaves a true product.
    IN_SHIFT,
    IN_LOOP_COUNT,

    // Outside the kernels.
    IN_BUFFER,
    IN_ARGUMENT,
    SKIPPED_LAUNCH,
    REPEATED_LAUNCH,

    FAULT_SITES
} fault_site;

// In device memory, followed by each thread's count of its visits to the site.
typedef struct {
    unsigned site, thread, visit, bit;
    unsigned has_struck;
} kernel_fault;

// A launch's offsets in its two unused dimensions hold the halves of that address, so that no
// kernel needs an argument for it.
#define ADDRESS_HALF_BITS 28

// In place of that address.
enum { BEFORE_THE_FAULT, AFTER_THE_FAULT };

#endif
