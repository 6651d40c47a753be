#include "jobs/trial/levels.h"

#include "base/log.h"
#include "base/stop.h"
#include "job/sitting.h"
#include "jobs/trial/depth.h"
#include "trial/search.h"

#include <math.h>

enum { PROGRESS_STEPS = 1000000 };

/* Levels with fewer bits in k take no time to speak of. They count as one, so a find in them does
 * not end the job at once. */
enum { QUICK_K_BITS = 36 };

/* A test's squaring takes about as long as trying half as many k as its exponent has bits. */
static const double K_FOR_EACH_BIT = 0.5;

/* All that its checkpoint holds. */
typedef struct {
    uint32_t p, low, high;
    mpz_t searched; /* the first k that is not */
    factor_list divisors;
    test_history history;
} trial_state;

static void put_integer(text_builder *body, const mpz_t x) {
    body_put(body, mpz_getlimbn(x, 0));
    body_put(body, mpz_getlimbn(x, 1));
}

static void get_integer(body_reader *body, mpz_t x) {
    const uint64_t low = body_get(body, 0, UINT64_MAX), high = body_get(body, 0, UINT32_MAX);
    mpz_mul_2exp(x, MPZ_OF(high), 64);
    mpz_add(x, x, MPZ_OF(low));
    body->is_unsound = body->is_unsound || mpz_sgn(x) == 0;
}

static void write_state(text_builder *body, const void *data) {
    const trial_state *state = data;
    body_put(body, state->low);
    body_put(body, state->high);
    put_integer(body, state->searched);
    body_put_history(body, &state->history);
    for (size_t i = 0; i < state->divisors.count; i++)
        put_integer(body, state->divisors.factors[i]);
}

static void read_state(body_reader *body, void *data) {
    trial_state *state = data;
    state->low = (uint32_t)body_get(body, 0, MOST_FACTOR_BITS - 1);
    state->high = (uint32_t)body_get(body, state->low + 1, MOST_FACTOR_BITS);
    get_integer(body, state->searched);
    state->history = body_get_history(body);
    factor_list_free(&state->divisors);
    AUTO_INTEGER(divisor);
    while (body->rest.size > 0 && !body->is_unsound) {
        get_integer(body, divisor);
        factor_list_add(&state->divisors, divisor);
    }
}

static const work_format FORMAT = {"CLLUCTF\0", 1, write_state, read_state};

typedef struct {
    trial_state state;
    const job_context *context;
    sitting sitting;
    search *search;
    mpz_t first, end; /* of the job's k; no factor is above M */
} trial;

static double share_at(const trial *job, const mpz_t k) {
    const double first = mpz_get_d(job->first), all = mpz_get_d(job->end) - first;
    return all > 0 ? fmin(1, (mpz_get_d(k) - first) / all) : 1;
}

double trial_squarings(uint32_t p, uint32_t low, uint32_t high) {
    return (ldexp(0.5 / p, (int)high) - ldexp(0.5 / p, (int)low)) / (K_FOR_EACH_BIT * p);
}

static void show(trial *job, const char *activity) {
    const trial_state *state = &job->state;
    mpz_srcptr k = job->search ? search_begun(job->search) : state->searched;
    progress now = {job->context->job->kind->name,
                    mersenne_number(state->p),
                    (uint32_t)(share_at(job, k) * PROGRESS_STEPS),
                    PROGRESS_STEPS,
                    .activity = activity,
                    .unit = ""};
    const double speed = job->search ? search_speed(job->search) : 0;
    const uint32_t level = SMALLER(level_of(state->p, k), state->high - 1);
    const label remark = label_of("%u to %u bits, %.0f GHz-days a day", level, level + 1,
                                  daily_credit(level, speed));
    if (speed > 0) {
        const searcher *about = search_about(job->search);
        const double k_a_step = (mpz_get_d(job->end) - mpz_get_d(job->first)) / PROGRESS_STEPS;
        now.device = about->device.text;
        now.plan = about->plan.text;
        now.pci_address = about->pci_address.text;
        now.iteration_seconds = k_a_step / speed;
        now.iteration_squarings = k_a_step / (K_FOR_EACH_BIT * state->p);
        now.remark = remark.text;
    } else if (!activity) {
        now.activity = "starting";
    }
    sitting_show(&job->sitting, now);
}

static bool save(trial *job) {
    return sitting_save(&job->sitting, share_at(job, job->state.searched), &(failure){0});
}

static void add_once(factor_list *list, const mpz_t number) {
    for (size_t i = 0; i < list->count; i++) {
        if (mpz_cmp(list->factors[i], number) == 0) return;
    }
    factor_list_add(list, number);
}

/* A divisor is checked already, so it is kept whatever has become of the search. M is none. */
static void take_findings(trial *job) {
    trial_state *state = &job->state;
    const factor_list *found = search_divisors(job->search);
    for (size_t i = 0; i < found->count; i++) {
        if (mpz_sizeinbase(found->factors[i], 2) < state->p)
            add_once(&state->divisors, found->factors[i]);
    }
    if (mpz_cmp(search_searched(job->search), state->searched) <= 0) return;
    mpz_set(state->searched, search_searched(job->search));
    sitting_note_passed(&job->sitting, share_at(job, state->searched));
}

/* The bits at which the job next looks whether it has found a factor. */
static uint32_t next_pause(const trial_state *state) {
    const uint32_t quick_bits = level_of(state->p, MPZ_OF(1ULL << QUICK_K_BITS));
    return SMALLER(LARGER(level_of(state->p, state->searched) + 1, quick_bits), state->high);
}

static void close_search(trial *job) {
    search_close(job->search);
    job->search = NULL;
}

/* Building kernels cannot be interrupted, so all is saved first and a stop may just exit. */
static bool open_search(trial *job, uint32_t level, failure *why) {
    if (job->search && level <= search_about(job->search)->last_level) return true;
    close_search(job);
    const bool is_saved = save(job);
    if (is_saved) stop_allow_exit();
    show(job, "preparing the kernels");
    job->search = search_open(job->state.p, level, &job->context->run->engine.preferences, why);
    if (is_saved) stop_forbid_exit();
    if (job->search)
        log_detail("%s TF: %s on %s", modulus_name(mersenne_number(job->state.p)).text,
                   search_about(job->search)->plan.text, search_about(job->search)->device.text);
    return job->search != NULL;
}

static search_outcome search_until(trial *job, const mpz_t end, failure *why) {
    search_aim(job->search, job->state.searched, end);
    search_outcome outcome = SEARCH_GOES_ON;
    while (outcome == SEARCH_GOES_ON) {
        const bool leaves = sitting_must_leave(&job->sitting);
        outcome = (leaves ? search_settle : search_advance)(job->search, why);
        take_findings(job);
        if (outcome != SEARCH_GOES_ON || !sitting_look_is_due(&job->sitting)) continue;
        show(job, NULL);
        if (sitting_save_is_due(&job->sitting)) save(job);
    }
    return outcome;
}

/* A fault may have been in a table or in the kernels' code, so each retry has a new search. */
static bool recover(trial *job, search_outcome outcome, failure *why) {
    const failure fault = *why;
    const double share = share_at(job, search_begun(job->search));
    close_search(job);
    if (outcome == SEARCH_LOST)
        return fail_device(
            why, "%s. The checkpoints are kept; check the driver and the card, then start again",
            fault.text);
    job->state.history.errors[ERROR_CHECK]++;
    return sitting_may_retry(&job->sitting, share, fault.text, why);
}

static run_outcome search_levels(trial *job, failure *why) {
    trial_state *state = &job->state;
    AUTO_INTEGER(end);
    while (mpz_cmp(state->searched, job->end) < 0) {
        if (sitting_must_leave(&job->sitting)) {
            close_search(job);
            return sitting_leave(&job->sitting, share_at(job, state->searched), why);
        }
        if (!open_search(job, level_of(state->p, state->searched), why)) return RUN_FAILED;
        const uint32_t bits = next_pause(state), reach = search_about(job->search)->last_level + 1;
        first_k_above(end, state->p, SMALLER(SMALLER(bits, reach), state->p));
        const search_outcome outcome = search_until(job, end, why);
        if ((outcome != SEARCH_SETTLED && !recover(job, outcome, why)) ||
            !claim_check(job->context->claim, why)) {
            save(job);
            return RUN_FAILED;
        }
        if (state->divisors.count == 0 || reach < bits || mpz_cmp(state->searched, end) < 0)
            continue;
        state->high = bits;
        mpz_set(job->end, end);
    }
    return RUN_FINISHED;
}

static bool conclude(trial_state *state, trial_finding *found, failure *why) {
    *found = (trial_finding){state->low, state->high, .history = state->history};
    auto_factor_list primes = {0};
    factor_list_split(&state->divisors, part_by_curves, NULL);
    for (size_t i = 0; i < state->divisors.count; i++)
        add_once(&primes, state->divisors.factors[i]);
    const modulus m = mersenne_number(state->p);
    return factor_list_write(&primes, m, MPZ_OF(1), &found->factors) || fail_no_factor(m, why);
}

static run_outcome begin(trial *job, uint32_t low, uint32_t high, failure *why) {
    trial_state *state = &job->state;
    bool is_found = false;
    if (!saved_work_read(job->context, &FORMAT, state, &is_found, why)) return RUN_FAILED;
    if (!is_found) {
        factor_list_free(&state->divisors);
        stop_allow_exit();
        const bool is_chosen = high || depth_choose(job->context, &low, &high, why);
        stop_forbid_exit();
        if (!is_chosen) return RUN_FAILED;
        state->low = low;
        state->high = high;
        state->history = (test_history){0};
        first_k_above(state->searched, state->p, low);
    }
    if (state->high <= state->low) return RUN_DECLINED;
    first_k_above(job->first, state->p, state->low);
    first_k_above(job->end, state->p, SMALLER(state->high, state->p));
    const double share = is_found ? share_at(job, state->searched) : 0;
    log_note("%s trial factoring of %s from %u to %u bits%s", share > 0 ? "resuming" : "starting",
             modulus_name(mersenne_number(state->p)).text, state->low, state->high,
             share > 0 ? label_of(", at %.2f%%", 100 * share).text : "");
    return RUN_FINISHED;
}

run_outcome levels_run(const job_context *context, uint32_t low, uint32_t high,
                       trial_finding *found, failure *why) {
    trial job = {.state.p = context->job->modulus.exponent, .context = context};
    mpz_inits(job.state.searched, job.first, job.end, NULL);
    run_outcome outcome = begin(&job, low, high, why);
    job.sitting = sitting_begin(context, &FORMAT, &job.state, &job.state.history);
    if (outcome == RUN_FINISHED) outcome = search_levels(&job, why);
    close_search(&job);
    if (outcome == RUN_FINISHED) save(&job);
    if (outcome == RUN_FINISHED && !conclude(&job.state, found, why)) outcome = RUN_FAILED;
    found->low = job.state.low;
    factor_list_free(&job.state.divisors);
    mpz_clears(job.state.searched, job.first, job.end, NULL);
    return outcome;
}
