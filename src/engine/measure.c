#include "engine/measure.h"

#include "base/clock.h"
#include "base/host.h"
#include "engine/batch.h"

#include <math.h>

static const double WARM_UP_SHARE = 0.1;

static bool run(engine *e, double seconds, uint32_t most_iterations, measurement *result,
                failure *why) {
    const uint32_t count = (uint32_t)fmax(1, fmin(most_iterations, seconds / e->squaring_seconds));
    const double start = clock_seconds();
    if (e->batch) {
        batch_square(e, 0, count);
    } else {
        e->ops->square_minus_two(e, 0, count, 0);
    }
    const engine_report report = e->ops->wait(e);
    *result = (measurement){count, (clock_seconds() - start) / count, report.roundoff};
    e->squaring_seconds = result->iteration_seconds;
    return engine_report_check(e, report, why);
}

bool engine_measure(engine *e, double most_seconds, uint32_t most_iterations, measurement *result,
                    failure *why) {
    AUTO_INTEGER(start);
    residue_random(start, e->modulus, host_random());
    if (e->batch) {
        batch_load_all(e, 0, start);
    } else {
        e->ops->load(e, 0, start);
    }
    return run(e, WARM_UP_SHARE * most_seconds, most_iterations / 100, result, why) &&
           run(e, most_seconds, most_iterations, result, why);
}
