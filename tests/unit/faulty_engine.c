#include "faulty_engine.h"

#include "base/clock.h"

#include "mersenne/store/checkpoints.h"

#include "engine/factoring.h"
#include "engine/gmp_engine.h"
#include "engine/modulus.h"

#include <stdlib.h>

fault_plan planned;

typedef struct {
    engine public;
    engine *inner;
    engine_cause unreported, of_snapshot[ENGINE_SNAPSHOTS];
} faulty_engine;

static faulty_engine *own(engine *e) { return (faulty_engine *)e; }

static bool strikes(fault_place place) {
    const uint32_t count = ++planned.counts[place];
    if (place != planned.place || !planned.at || count < planned.at) return false;
    if (planned.cured_by_length && planned.last_request.ruled_out.least_length) return false;
    return planned.period ? (count - planned.at) % planned.period == 0 : count == planned.at;
}

static void corrupt(faulty_engine *e, mpz_t value) {
    const uint32_t p = e->public.modulus.exponent;
    planned.strikes++;
    if (planned.effect == REPORT) e->unreported = planned.cause;
    if (planned.effect == ZERO) {
        mpz_set_ui(value, 0);
    } else if (planned.effect == ROTATE) {
        residue_shift(value, value, 1 + random_below(p - 1), mersenne_number(p));
    } else {
        mpz_combit(value, random_below(p));
        residue_reduce(value, mersenne_number(p));
    }
}

static void after(faulty_engine *e, fault_place place, unsigned reg) {
    if (!strikes(place)) return;
    /* Reading a register needs a snapshot, whose value is put back afterwards. */
    engine *inner = e->inner;
    mpz_t value, kept;
    mpz_inits(value, kept, NULL);
    inner->ops->collect(inner, 0, kept);
    engine_fetch(inner, reg, value);
    inner->ops->load(inner, reg, kept);
    inner->ops->snapshot(inner, 0, reg);
    corrupt(e, value);
    inner->ops->load(inner, reg, value);
    mpz_clears(value, kept, NULL);
}

static void load(engine *e, unsigned reg, const mpz_t value) {
    own(e)->inner->ops->load(own(e)->inner, reg, value);
    after(own(e), AT_LOAD, reg);
}

static void copy(engine *e, unsigned reg, unsigned from) {
    own(e)->inner->ops->copy(own(e)->inner, reg, from);
}

static void square(engine *e, unsigned reg, uint32_t times) {
    for (uint32_t i = 0; i < times; i++) {
        own(e)->inner->ops->square(own(e)->inner, reg, 1);
        after(own(e), AT_SQUARING, reg);
    }
}

static void square_minus_two(engine *e, unsigned reg, uint32_t times, uint32_t shift) {
    for (uint32_t i = 0; i < times; i++, shift = 2 * shift % e->modulus.exponent) {
        own(e)->inner->ops->square_minus_two(own(e)->inner, reg, 1, shift);
        after(own(e), AT_SQUARING, reg);
    }
}

static void multiply(engine *e, unsigned reg, unsigned factor) {
    own(e)->inner->ops->multiply(own(e)->inner, reg, factor);
    after(own(e), AT_MULTIPLY, reg);
}

static void square_and_triple(engine *e, unsigned reg, uint32_t times, const mpz_t bits) {
    mpz_t bit;
    mpz_init(bit);
    while (times-- > 0) {
        mpz_set_ui(bit, mpz_tstbit(bits, times));
        own(e)->inner->factoring->square_and_triple(own(e)->inner, reg, 1, bit);
        after(own(e), AT_SQUARING, reg);
    }
    mpz_clear(bit);
}

/* The fault is in the slot alone. */
static void store(engine *e, uint32_t slot, unsigned reg) {
    const unsigned spare = ENGINE_REGISTERS - 1;
    copy(e, spare, reg);
    after(own(e), AT_STORE, spare);
    own(e)->inner->factoring->store(own(e)->inner, slot, spare);
}

static void multiply_by_stored(engine *e, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept) {
    own(e)->inner->factoring->multiply_by_stored(own(e)->inner, reg, factor, less, kept);
    after(own(e), reg == CHIRP_VALUE || reg == CHIRP_RATIO ? AT_CHIRP : AT_MULTIPLY, reg);
}

static void convolve(engine *e, const convolution *c) {
    own(e)->inner->factoring->convolve(own(e)->inner, c);
}

static void recall(engine *e, unsigned reg, uint32_t output) {
    own(e)->inner->factoring->recall(own(e)->inner, reg, output);
}

static engine_report wait(engine *e) {
    const engine_cause cause = own(e)->unreported;
    if (cause != ENGINE_LOST) own(e)->unreported = ENGINE_FINE;
    return (engine_report){cause, cause == ENGINE_ROUNDOFF ? 0.45 : 0.1};
}

static void snapshot(engine *e, unsigned which, unsigned reg) {
    own(e)->inner->ops->snapshot(own(e)->inner, which, reg);
    own(e)->of_snapshot[which] = wait(e).cause;
}

static engine_report report_of(engine *e, unsigned which) {
    return (engine_report){own(e)->of_snapshot[which], 0.1, planned.is_erratic ? random_bits() : 0};
}

static engine_report collect(engine *e, unsigned which, mpz_t value) {
    own(e)->inner->ops->collect(own(e)->inner, which, value);
    if (strikes(AT_COLLECT)) {
        corrupt(own(e), value);
        return wait(e);
    }
    return report_of(e, which);
}

static engine_report read_window(engine *e, unsigned which, uint32_t first_bit, mpz_t bits) {
    own(e)->inner->ops->read_window(own(e)->inner, which, first_bit, bits);
    return report_of(e, which);
}

static void close_engine(engine *e) {
    engine_close(own(e)->inner);
    free(e);
}

static engine *open_faulty(const engine_request *request, failure *why) {
    static const engine_ops ops = {load,     copy,        square,  square_minus_two,
                                   multiply, snapshot,    collect, read_window,
                                   wait,     close_engine};
    static const factoring_ops factoring = {square_and_triple, store, multiply_by_stored, convolve,
                                            recall};
    if (planned.other_failure && request->preferences.kind == planned.other_kind) {
        *why = *planned.other_failure;
        return NULL;
    }
    faulty_engine *e = allocate(1, sizeof *e);
    e->inner = gmp_engine_open(&(engine_request){.problem = {.modulus = request->problem.modulus,
                                                             .slots = request->problem.slots,
                                                             .skips_check = true}});
    e->public = *e->inner;
    e->public.ops = &ops;
    e->public.factoring = &factoring;
    e->public.about.length = LARGER(e->public.about.length, request->ruled_out.least_length);
    e->public.about.can_lengthen = true;
    e->public.about.other_kind = planned.other_kind;
    planned.openings++;
    planned.slow_openings +=
        request->ruled_out.never_wait && request->preferences.kind == ENGINE_AUTOMATIC;
    planned.last_request = *request;
    return &e->public;
}

assignment given;
pminus1_input asked;

run_options faulty_options(void) {
    return (run_options){.open_engine = open_faulty,
                         .shift = CHOOSE_FOR_ME,
                         .report_every = 150,
                         .save_every = 200,
                         .save_seconds = 1e9,
                         .host_check_seconds = 1e9,
                         .proof_power = CHOOSE_FOR_ME};
}

run_outcome run_faulty(const job_kind *kind, uint32_t p, const run_options *options,
                       test_result *result, failure *why) {
    run_options seeded = *options;
    if (seeded.shift == CHOOSE_FOR_ME && !file_exists(modulus_folder(mersenne_number(p)).text))
        seeded.shift = random_below(p);
    claim c = claim_of(kind, mersenne_number(p));
    assert_int_equal(claim_try(&c, why), LOCK_TAKEN);
    given.modulus.exponent = p;
    const run_outcome outcome =
        run_test(&c, kind->sequence, &given, &seeded, &(run_observer){0}, result, why);
    if (outcome == RUN_FINISHED)
        assert_succeeds(checkpoints_clear(&c, why) && storage_clear(&options->points, &c, why) &&
                            file_remove(claim_proof_file(&c).text, why),
                        *why);
    claim_release(&c);
    return outcome;
}

test_result finish(const job_kind *kind, uint32_t p, run_options options) {
    test_result result;
    failure why;
    assert_succeeds(run_faulty(kind, p, &options, &result, &why) == RUN_FINISHED, why);
    return result;
}

found_factors finish_pminus1(uint32_t p, run_options options, stage2_method method) {
    failure why;
    pminus1 *pending = NULL;
    pminus1_finding found;
    claim c = claim_of(&PMINUS1_JOB, mersenne_number(p));
    assert_int_equal(claim_try(&c, &why), LOCK_TAKEN);
    asked.modulus.exponent = p;
    options.engine.preferences.kind = ENGINE_GMP;
    assert_succeeds(pminus1_run(&c, &asked, &options,
                                &(pminus1_options){.chosen.stage2_method = method},
                                &(run_observer){0}, &pending, &why) == RUN_UNDECIDED,
                    why);
    while (!pminus1_is_decided(pending)) clock_sleep(0.001);
    assert_succeeds(pminus1_find(pending, &found, &why) &&
                        pminus1_files_remove(&c, pminus1_job_name(&asked).text, 0, &why),
                    why);
    found_factors result = {.history = found.history};
    snprintf(result.factors, sizeof result.factors, "%s", found.factors);
    pminus1_discard(pending);
    claim_release(&c);
    return result;
}
