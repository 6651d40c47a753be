/* When a job's check runs, and what follows from it. */
#pragma once

#include "mersenne/run/runner.h"

step runner_check_on_device(runner *r);
step runner_tend_background_check(runner *r);
step runner_verify(runner *r); /* waits for the verdict on `good` */
