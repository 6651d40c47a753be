/* The energy that the card has used for this process's job, which is kept beside its checkpoints.
 */
#ifndef CLLUCAS_WORK_ENERGY_H
#define CLLUCAS_WORK_ENERGY_H

#include "mersenne/store/claim.h"

void energy_begin(const claim *c);

/* Counts the time since the last call at this power. Returns the joules so far, or NAN. */
double energy_add(double watts);

void energy_save(const claim *c); /* a failure costs only this figure */
path energy_file(const claim *c);

#endif
