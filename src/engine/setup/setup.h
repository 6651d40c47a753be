/* Choosing, opening and tuning an engine: all that the layers above see of plans and lengths. */
#pragma once

#include "engine/request.h"
#include "opencl/device.h"

engine_opener engine_open;

/* Closes the device that the last engine has left open, if any. */
void engine_leave_device(void);

/* Refuses a request that no device could serve, without touching one. */
bool engine_request_check(const engine_request *request, failure *why);

/* Refuses preferences that would suit no exponent. */
bool engine_preferences_check(const engine_preferences *preferences, failure *why);

/* Whether they name an engine, by its kind or its plan, that needs double precision. */
bool engine_needs_fp64(const engine_preferences *preferences);

/* The engines that the preferences allow and their device can run, the usual one first. */
typedef struct {
    engine_kind kinds[ENGINE_KINDS];
    size_t count;
    device_info device; /* zeros for GMP */
} engine_options;

bool engine_options_find(const engine_preferences *preferences, engine_options *options,
                         failure *why);

/* What a device and the preferences allow a kernel that has no plan. */
typedef struct {
    uint32_t max_threads, local_memory;
    uint32_t ptx_generation; /* 0 for plain OpenCL C */
} kernel_allowance;

kernel_allowance kernel_allowance_on(const device_info *device,
                                     const engine_preferences *preferences);

/* The kind that has proved the faster at such work, or ENGINE_AUTOMATIC. The subject must suit a
 * file's name. */
engine_kind faster_kind_find(const device_info *device, label subject);
bool faster_kind_remember(const device_info *device, label subject, engine_kind kind, failure *why);

/* The memory that an engine may take: `limit`, or if that is 0 what the device can spare. */
typedef struct {
    uint64_t total, for_slots;
} engine_memory;

bool engine_memory_find(const engine_request *request, uint64_t limit, engine_memory *memory,
                        failure *why);

/* How many members a batch needs to keep the device busy, whatever memory that takes. */
bool engine_batch_find(const engine_request *request, uint32_t *members, failure *why);

/* A request for factoring, worked out once and without a device, so that many sizes can be asked.
 */
typedef struct {
    modulus modulus;
    uint32_t least_lengths[ENGINE_KINDS]; /* 0 for a kind that the request does not allow */
    bool is_on_device, is_length_given;
} engine_sizing;

bool engine_sizing_find(const engine_request *request, engine_sizing *sizing, failure *why);

/* What such an engine needs at most, even after round-off has moved it to the next length. With
 * several kinds allowed, it is the least of them. */
typedef struct {
    uint32_t length; /* 0 if none has room for the sums, and then `why` says so */
    uint64_t fixed_bytes, slot_bytes;
} engine_size;

engine_size engine_size_for(const engine_sizing *sizing, uint32_t registers, uint32_t terms,
                            failure *why);

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                 label *winner, failure *why);

/* The program must call this when an engine has started it as a helper, with --as-helper. */
bool engine_help_parent(failure *why);

/* An engine's table of lengths, which ends with 0 after the largest exponent's. GMP has the FFT's.
 */
uint32_t engine_length_for(engine_kind kind, uint32_t exponent);
uint32_t engine_length_after(engine_kind kind, uint32_t words); /* the first after 0 */
uint32_t engine_max_exponent(const engine_preferences *preferences, uint32_t words);

/* What a plan starts with to name one of the engine's hybrids that have this length, by an index
 * from 0. NULL after the last, or if the preferences name an arithmetic already. */
const char *engine_hybrid_prefix(const engine_preferences *preferences, uint32_t words,
                                 size_t index);

/* Sets `words` to 0 unless the preferences have a plan with a shape. */
bool engine_plan_length(const engine_preferences *preferences, uint32_t *words, failure *why);
