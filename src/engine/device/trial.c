#include "engine/device/trial.h"

#include "base/clock.h"
#include "base/deadline.h"
#include "engine/arithmetic/lengths.h"
#include "engine/device/transform.h"
#include "kernels/status.h"
#include "opencl/build.h"
#include "opencl/pacer.h"

#include <math.h>

static const double WARM_UP_SECONDS = 0.02, TIMED_SECONDS = 0.15;

cl_program trial_build(const session *s, const device_plan *plan, const plan_limits *limits,
                       failure *why) {
    auto_free char *source = source_of_plan(plan, limits, TIMING_KERNELS);
    deadline_set("building the kernels", BUILD_PATIENCE);
    cl_program built =
        build_program(s->context, s->device.id, source, source_options(plan, limits).text, why);
    deadline_clear();
    return built;
}

/* The data starts as zeros. Steps with an arbitrary shift soon make it look random. */
static double time_steps(transform *t, pacer *p, squaring_run *run, uint32_t steps) {
    const double start = clock_seconds();
    for (uint32_t left = steps, batch; left > 0; left -= batch) {
        batch = SMALLER(left, pacer_batch_size(p));
        run->shift = (run->shift + t->layout.exponent / 3) % t->layout.exponent;
        transform_square(t, run, batch);
        pacer_add(p, batch);
    }
    session_spin(t->session);
    p->step_seconds = (clock_seconds() - start) / steps;
    pacer_drain(p);
    return p->step_seconds;
}

trial_result trial_time(const session *shared, const device_plan *plan, const plan_limits *limits,
                        uint32_t exponent, cl_program built) {
    session s;
    transform t;
    device_status status = {0};
    session_open_beside(&s, shared);
    const engine_problem problem = {
        .modulus.exponent = length_exponent_at_most(plan->numbers, plan_length(plan), exponent)};
    transform_open(&t, &s, plan, limits, &problem, (program){.handle = built}, TIMING_KERNELS,
                   (sum_reader){0});
    squaring_run run = {.minus_two = true};
    if (plan->form == PLAN_PORTABLE)
        run.reg = session_buffer(&s, layout_register_bytes(t.layout), NULL);
    pacer p = {.session = &s, .step_seconds = 0.01};
    double seconds = time_steps(&t, &p, &run, 1); /* some drivers finish building here */
    for (uint32_t steps = 2; !s.failed; steps *= 4) {
        seconds = time_steps(&t, &p, &run, steps);
        session_read(&s, &status, t.status, sizeof status);
        session_finish(&s);
        if (status.wait_expired || steps * seconds > WARM_UP_SECONDS || steps > 1 << 16) break;
    }
    if (!s.failed && !status.wait_expired)
        seconds = time_steps(&t, &p, &run, (uint32_t)ceil(fmin(TIMED_SECONDS / seconds, 1 << 20)));
    session_read(&s, &status, t.status, sizeof status);
    session_finish(&s);
    trial_result result = {s.failed || status.wait_expired ? INFINITY : seconds, s.why};
    if (!s.failed && status.wait_expired)
        fail(&result.why, "a work group waited in vain for another");
    transform_close(&t);
    session_close(&s);
    return result;
}
