/* Building the kernels that confirm a prime takes seconds, which a short test would notice. So a
 * helper puts them into the cache while the test runs. */
#pragma once

#include "engine/request.h"
#include "opencl/device.h"

/* `e` was just opened for the request. Does nothing unless that is worthwhile. */
void build_confirming_engine_ahead(const engine_request *request, const engine *e,
                                   const device_info *device);

bool build_for_parent(failure *why); /* the helper's side */
