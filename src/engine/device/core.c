#include "engine/device/core.h"

#include "base/host.h"
#include "engine/arithmetic/lengths.h"

#include <math.h>
#include <string.h>

enum { ORACLE_STEPS = 3 };
enum { CHECKSUM_THREADS = 32, CHECKSUM_GROUPS_PER_UNIT = 8 };

static engine_kind other_kind(engine_kind kind, const device_info *device) {
    engine_kind kinds[ENGINE_KINDS] = {ENGINE_AUTOMATIC};
    arithmetic_kinds(device->has_fp64, kinds);
    return kinds[kinds[0] == kind];
}

void core_open(device_core *core, const engine_request *request, const device_info *device,
               const plan_limits *limits, const device_plan *plan, kernel_set kernels,
               sum_reader reader) {
    const engine_problem *problem = &request->problem;
    pacer_open(&core->pacer, &core->session, device, request->preferences.restraint);
    auto_free char *source = source_of_plan(plan, limits, kernels);
    const label options = source_options(plan, limits);
    program built;
    program_find(&built, &core->session, source, options.text);
    core->public.modulus = problem->modulus;
    /* At a large exponent GMP takes as long as the compiler, so the two run side by side. */
    if (!core->session.failed && (request->preferences.recheck || !program_is_checked(&built)))
        core->oracle = oracle_start(&core->public, ORACLE_STEPS, host_random());
    program_complete(&built, &core->session, source, options.text);
    core->public.about =
        (engine_description){.kind = plan->numbers->kind,
                             .other_kind = other_kind(plan->numbers->kind, device),
                             .length = plan_length(plan),
                             .can_lengthen = length_safer_than(plan->numbers, plan_length(plan),
                                                               problem->modulus.exponent) != 0,
                             .never_waits = plan->form == PLAN_PORTABLE,
                             .is_newly_built = !built.is_cached,
                             .traffic_bytes = plan_traffic(plan),
                             .trips = plan_trips(plan),
                             .device = device->name,
                             .pci_address = device->pci_address,
                             .plan = plan_text(plan)};
    transform_open(&core->transform, &core->session, plan, limits, problem, built, kernels, reader);
    core->image_bytes = core->transform.members * layout_register_bytes(core->transform.layout);
}

void core_close(device_core *core) {
    oracle_discard(core->oracle);
    transform_close(&core->transform);
    (core->public.has_served_well ? session_close_for_next : session_close)(&core->session);
}

bool transfer_prepare(device_core *core, transfer *t, bool with_image) {
    session_await(&core->session, &t->mark, 0);
    if (!t->status) t->status = session_pinned(&core->session, sizeof *t->status);
    if (!t->image && with_image) t->image = session_pinned(&core->session, core->image_bytes);
    return !core->session.failed;
}

static size_t image_size(const device_core *core, const transfer *t) {
    return t->image ? core->image_bytes : 0;
}

/* The sums of kernels/device/checksum.cl. */
static cl_uint2 checksum_of(const device_core *core, const transfer *t) {
    const uint32_t count = (uint32_t)(image_size(core, t) / sizeof(uint32_t));
    uint32_t sum = 0, weighted_sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const uint8_t *)t->image + i * sizeof word, sizeof word);
        sum += word;
        weighted_sum += word * i;
    }
    return (cl_uint2){{sum, weighted_sum}};
}

static void add_device_checksum(device_core *core, cl_mem buffer, size_t size, cl_uint2 offset) {
    const cl_uint count = (cl_uint)(size / sizeof(cl_uint));
    const device_info *device = &core->session.device;
    LAUNCH(&core->session, core->transform.kernels.checksum,
           device->is_gpu ? device->compute_units * CHECKSUM_GROUPS_PER_UNIT : 1,
           device->is_gpu ? CHECKSUM_THREADS : 1, ARGUMENT(buffer), ARGUMENT(count),
           ARGUMENT(offset), ARGUMENT(core->transform.status));
}

void transfer_send(device_core *core, transfer *t, cl_mem to) {
    session_write(&core->session, to, t->image, core->image_bytes);
    t->mark = session_mark(&core->session);
    add_device_checksum(core, to, core->image_bytes, checksum_of(core, t));
}

/* Zeros, ones or an earlier answer cannot pass for the device's, since they would not fit this
 * challenge. */
void transfer_request(device_core *core, transfer *t, cl_mem from) {
    session *s = &core->session;
    t->sum_pages = sum_log_send(&core->transform.sums);
    const uint64_t challenge = host_random();
    t->challenge = (cl_uint2){{(cl_uint)challenge, (cl_uint)(challenge >> 32)}};
    add_device_checksum(core, from, image_size(core, t), t->challenge);
    if (t->image) session_read(s, t->image, from, core->image_bytes);
    session_read(s, t->status, core->transform.status, sizeof *t->status);
    session_clear(s, core->transform.status, sizeof *t->status);
    t->mark = session_mark(s);
}

engine_report transfer_judge(device_core *core, transfer *t, const uint64_t *mismatch) {
    session_await(&core->session, &t->mark, 0);
    sum_log_settle(&core->transform.sums, t->sum_pages);
    if (core->session.failed) {
        core->public.why = core->session.why;
        return (engine_report){.cause = ENGINE_LOST};
    }
    const device_status status = *t->status;
    const cl_uint2 sums = checksum_of(core, t);
    if (sums.s[0] - t->challenge.s[0] != status.checksum[0] ||
        sums.s[1] - t->challenge.s[1] != status.checksum[1])
        return (engine_report){.cause = ENGINE_BAD_TRANSFER};
    if (status.wait_expired) return (engine_report){.cause = ENGINE_WAIT_EXPIRED};

    const double roundoff = core->transform.plan.numbers->roundoff(status.roundoff);
    const engine_cause cause = !isfinite(roundoff)                ? ENGINE_INVALID_DATA
                               : roundoff > ENGINE_ROUNDOFF_LIMIT ? ENGINE_ROUNDOFF
                               : status.overflow                  ? ENGINE_OVERFLOW
                               : *mismatch                        ? ENGINE_WRONG_SUM
                                                                  : ENGINE_FINE;
    return (engine_report){cause, fmin(roundoff, 0.5),
                           ((uint64_t)sums.s[1] << 32 | sums.s[0]) ^ *mismatch};
}
