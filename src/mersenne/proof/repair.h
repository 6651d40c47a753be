/* Recomputes proof points that are lost or wrong, each from the one before. If that fails, the
 * blame tells a proof that cannot be had (BLAME_JOB) from a disk or a device that is failing. */
#pragma once

#include "mersenne/computation.h"
#include "mersenne/proof/points.h"

/* The greatest power, up to `power`, whose missing points up to `iteration` can be recomputed in a
 * quarter of the test's time. */
uint32_t repair_affordable_power(const point_store *points, uint32_t power, uint32_t iteration);

/* Replaces the points that cannot be read. */
computation_outcome repair_lost_points(computation *s, const point_store *points, uint32_t power,
                                       failure *why);

/* Finds and replaces points that read well but hold a wrong value. */
computation_outcome repair_wrong_points(computation *s, const point_store *points, uint32_t power,
                                        failure *why);
