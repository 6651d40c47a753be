/* Writes the programs that each card would build into the current folder, and prints a line of JSON
 * about each: the default plans at both wavefronts, one for 2^n + 1, those of P-1, of ECM and of
 * trial factoring, and some of the library. */
#include "../unit/cards.h"

#include "base/files.h"
#include "base/memory.h"
#include "engine/batch.h"
#include "engine/device/source.h"
#include "engine/plan/planner.h"
#include "engine/setup/resolve.h"
#include "fft/library/description.h"
#include "fft/library/generate.h"
#include "fft/library/routes.h"
#include "trial/searcher.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { STAGE_2_TERMS = 64 };

static const uint32_t FACTORED_EXPONENTS[] = {90000049, 140000041};
static const uint32_t BATCH_EXPONENTS[] = {4423, 110503, 6972593};

/* Between them: the longest single pass, several passes, Bluestein's method, both kinds of sums,
 * and every view. */
static const cllucas_fft_description TRANSFORMS[] = {
    {CLLUCAS_FFT_COMPLEX, .lengths = {4096}, .batch = 256},
    {CLLUCAS_FFT_COMPLEX, .lengths = {1000003}},
    {CLLUCAS_FFT_REAL, .lengths = {1920, 1080}},
    {CLLUCAS_FFT_DCT_I, .lengths = {129, 129, 129}},
    {CLLUCAS_FFT_DCT_I, .lengths = {128, 512}},
    {CLLUCAS_FFT_PADDED_CONVOLUTION, .lengths = {1024, 1024}, .kernel_lengths = {31, 31}}};

/* Takes `source` and `about`. */
static bool write_program(const card *c, label name, char *source, json_t *about, failure *why) {
    const plan_limits limits = card_limits(c);
    const label file = label_of("%s-%uk-%s.cl", c->target, c->local_kib, name.text);
    const bool is_new = !file_exists(file.text);
    const bool written =
        !is_new || file_replace_unsynced(file.text, (bytes_view){source, strlen(source)}, why);
    free(source);
    json_object_update_new(about,
                           json_pack("{ss ss ss si si}", "card", c->name, "target", c->target,
                                     "file", file.text, "local_memory", c->local_kib << 10,
                                     "unit_local_memory", limits.unit_local_memory));
    const bool printed = !is_new || (json_dumpf(about, stdout, 0) == 0 && puts("") >= 0);
    json_decref(about);
    return written && (printed || fail(why, "cannot print"));
}

static bool write_plan_within(const card *c, const plan_limits *limits, device_plan plan,
                              const char *use, kernel_set kernels, failure *why) {
    const label name =
        label_of("%s%s-%s", plan.numbers->plan_prefix, length_text(plan_length(&plan)).text, use);
    json_t *about = json_pack("{ss ss si si}", "plan", plan_text(&plan).text, "options",
                              source_options(&plan, limits).text, "threads", plan.threads, "groups",
                              plan.groups_per_unit);
    return write_program(c, name, source_of_plan(&plan, limits, kernels), about, why);
}

static bool write_plan(const card *c, device_plan plan, const char *use, kernel_set kernels,
                       failure *why) {
    plan_limits limits = card_limits(c);
    limits.checks_sums = kernels != TESTING_KERNELS;
    return write_plan_within(c, &limits, plan, use, kernels, why);
}

static bool write_engine(const card *c, const arithmetic *numbers, failure *why) {
    for (size_t i = 0; i < COUNT_OF(WAVEFRONT_EXPONENTS); i++) {
        const device_plan plan = card_default_plan(c, numbers, WAVEFRONT_EXPONENTS[i]);
        if (!write_plan(c, plan, "ll", SQUARING_KERNELS, why) ||
            !write_plan(c, plan, "prp", TESTING_KERNELS, why))
            return false;
    }
    device_plan twisted = card_default_plan(c, numbers, WAVEFRONT_EXPONENTS[0]);
    twisted.is_negacyclic = true;
    if (!write_plan(c, twisted, "plus-one", TESTING_KERNELS, why)) return false;
    const plan_limits limits = card_limits(c);
    for (size_t i = 0; i < COUNT_OF(FACTORED_EXPONENTS); i++) {
        const uint32_t p = FACTORED_EXPONENTS[i];
        const engine_request request = {{p, .slots = 1, .terms = STAGE_2_TERMS}, {numbers->kind}};
        resolved_request resolved;
        device_plan plan;
        if (!request_resolve(&request, &resolved, why)) return false;
        if (!planner_default(numbers, resolved.words, &request, &limits, &plan))
            return fail(why, "%s has no plan for factoring M%u", c->name, p);
        if (!write_plan(c, plan, "pminus1", FACTORING_KERNELS, why)) return false;
    }
    return true;
}

static bool write_batches(const card *c, const arithmetic *numbers, failure *why) {
    for (size_t i = 0; i < COUNT_OF(BATCH_EXPONENTS); i++) {
        const engine_request request = {
            {{BATCH_EXPONENTS[i]}, .slots = 1, .members = 1, .terms = FORMULA_TERMS},
            {numbers->kind}};
        plan_limits limits = card_limits(c);
        limits.is_batched = limits.checks_sums = true;
        resolved_request resolved;
        device_plan plan;
        if (!request_resolve(&request, &resolved, why)) return false;
        if (!planner_default(numbers, resolved.words, &request, &limits, &plan))
            return fail(why, "%s has no plan for a batch of M%u", c->name, BATCH_EXPONENTS[i]);
        if (!write_plan_within(c, &limits, plan, "ecm", SQUARING_KERNELS, why)) return false;
    }
    return true;
}

/* The first level has the program for any chain. */
static bool write_trial_factoring(const card *c, engine_kind kind, failure *why) {
    static const uint32_t LEVELS[] = {60, 76, 84, 94};
    const device_info device = card_device(c);
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++) {
        const searcher_program made =
            searcher_program_for(&device, kind, 140000041, LEVELS[i], &(engine_preferences){0});
        const label name = label_of("trial-%s-%u", engine_kind_name(kind), LEVELS[i]);
        json_t *about = json_pack("{ss si si}", "options", "-cl-std=CL1.2 -w", "threads",
                                  made.threads, "groups", 1);
        if (!write_program(c, name, made.source, about, why)) return false;
    }
    return true;
}

static bool write_arithmetic(const card *c, const arithmetic *numbers, failure *why) {
    return write_engine(c, numbers, why) && write_batches(c, numbers, why) &&
           write_trial_factoring(c, numbers->kind, why);
}

static bool write_library(const card *c, cllucas_fft_precision precision, failure *why) {
    const plan_limits limits = card_limits(c);
    for (size_t i = 0; i < COUNT_OF(TRANSFORMS); i++) {
        cllucas_fft_description transform = TRANSFORMS[i];
        transform.precision = precision;
        schedule steps;
        schedule_start(&steps, (tile_limits){2 * (int)description_part_bytes(&transform),
                                             (int)limits.local_memory, (int)limits.max_threads});
        routes_add(&steps, &transform);
        if (!steps.fits) return fail(why, "%s has no room for transform %zu", c->name, i);
        const label name = label_of("library%zu-%s", i, precision ? "double" : "single");
        json_t *about =
            json_pack("{ss si si}", "options", "-cl-std=CL1.2 -w", "threads", 1, "groups", 1);
        if (!write_program(c, name, generate_source(&steps), about, why)) return false;
    }
    return true;
}

int main(void) {
    failure why;
    for (const card *c = CARDS; c < CARDS + CARD_COUNT; c++) {
        if (write_arithmetic(c, &NTT_ARITHMETIC, &why) &&
            write_library(c, CLLUCAS_FFT_SINGLE, &why) &&
            (!c->has_fp64 || (write_arithmetic(c, &FFT_ARITHMETIC, &why) &&
                              write_library(c, CLLUCAS_FFT_DOUBLE, &why))))
            continue;
        fprintf(stderr, "%s\n", why.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
