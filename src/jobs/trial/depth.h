/* How deep trial factoring pays on this device, before a test. */
#pragma once

#include "job/job.h"

/* From where the results file says that it stands, or else from the start, up to `*high` bits. That
 * is no more than `*low` if no further level would pay. */
bool depth_choose(const job_context *context, uint32_t *low, uint32_t *high, failure *why);
