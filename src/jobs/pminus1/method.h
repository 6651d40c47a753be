/* What the two methods of stage 2 each provide. Steps count from 0, and x is in the register BASE.
 */
#ifndef CLLUCAS_JOBS_PMINUS1_METHOD_H
#define CLLUCAS_JOBS_PMINUS1_METHOD_H

#include "jobs/pminus1/chirp.h"

typedef struct {
    void *(*open)(const grid *s);
    void (*close)(void *self);

    /* Fills the slots and starts the chirp, to go on after so many steps. */
    void (*build)(void *self, computation *work, uint32_t done);

    void (*advance)(void *self, engine *e, uint32_t done, uint32_t count);

    /* The check product after so many steps, which any fault in the tables or the chirp would
     * change. The first of these sets its register, unless it is NULL and `advance` does. The
     * second sets SPARE_C from x alone, and leaves all but the spare registers and the scratch
     * slots alone. */
    void (*set_check_product)(void *self, engine *e);
    void (*check_product_directly)(void *self, computation *work, uint32_t done);
} method_ops;

extern const method_ops PAIRING, POLYNOMIAL;

#endif
