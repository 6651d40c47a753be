/* Choosing, opening and tuning an engine: all that the layers above see of plans and lengths. */
#ifndef CLLUCAS_ENGINE_SETUP_SETUP_H
#define CLLUCAS_ENGINE_SETUP_SETUP_H

#include "engine/request.h"
#include "opencl/device.h"

engine_opener engine_open;

/* Refuses a request that no device could serve, without touching one. */
bool engine_request_check(const engine_request *request, failure *why);

/* The same for a request with no exponent yet: refuses what would suit none. */
bool engine_preferences_check(const engine_request *request, failure *why);

/* Whether the request names an engine, by its kind or its plan, that needs double precision. */
bool engine_needs_fp64(const engine_request *request);

/* The engines that the request allows and its device can run, the usual one first. */
typedef struct {
    engine_kind kinds[ENGINE_KINDS];
    size_t count;
    device_info device; /* zeros for GMP */
} engine_options;

bool engine_options_find(const engine_request *request, engine_options *options, failure *why);

/* The memory that an engine may take: `limit`, or if that is 0 what the device can spare. */
typedef struct {
    uint64_t total, for_slots;
} engine_memory;

bool engine_memory_find(const engine_request *request, uint64_t limit, engine_memory *memory,
                        failure *why);

/* What an engine that factors needs at most, even after round-off has moved it to the next length.
 * With no kind named, it is the least of them. This touches no device. */
typedef struct {
    uint32_t length;
    uint64_t fixed_bytes, slot_bytes;
} engine_size;

bool engine_size_find(const engine_request *request, engine_size *size, failure *why);

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                 label *winner, failure *why);

/* The program must call these when it is started as a helper, with --as-plan-timer or --as-builder.
 */
bool engine_time_plans_for_parent(failure *why);
bool engine_build_for_parent(failure *why);

/* An engine's table of lengths, which ends with 0 after the largest exponent's. GMP has the FFT's.
 */
uint32_t engine_length_for(engine_kind kind, uint32_t exponent);
uint32_t engine_length_after(engine_kind kind, uint32_t words); /* the first after 0 */
uint32_t engine_max_exponent(const engine_request *request, uint32_t words);

/* The next `hybrid` for the request that has this length. 0 at the end, or if a plan names the
 * arithmetic. */
uint32_t engine_hybrid_after(const engine_request *request, uint32_t words);

/* Sets `words` to 0 unless the request has a plan with a shape. */
bool engine_plan_length(const engine_request *request, uint32_t *words, failure *why);

#endif
