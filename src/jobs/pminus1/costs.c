#include "jobs/pminus1/costs.h"

#include "base/clock.h"
#include "base/host.h"
#include "engine/factoring.h"
#include "jobs/pminus1/coefficients.h"

#include <math.h>

enum { MOST_REPEATS = 64, POWERING_PRODUCTS = 100 };
enum { FIRST, SECOND, OUTPUT }; /* slots */
static const double LEAST_SECONDS = 0.01;

/* A convolution is efficient only when it is large. */
static const double LEAST_CONVOLUTION_SQUARINGS = 20;

/* Reading or writing one spectrum is a quarter of a squaring's traffic. */
static const double MOVE_SQUARINGS = 0.25;

typedef void trial(engine *e, uint32_t repeats);

static void squarings(engine *e, uint32_t repeats) { e->ops->square(e, 0, repeats); }

static void products(engine *e, uint32_t repeats) {
    for (uint32_t i = 0; i < repeats; i++)
        e->factoring->multiply_by_stored(e, 0, FIRST, NO_SLOT, SECOND);
}

static void convolve_with_reach(engine *e, uint32_t reach, uint32_t count) {
    uint32_t taps[MOST_REPEATS], inputs[3 * MOST_REPEATS], outputs[MOST_REPEATS];
    for (size_t i = 0; i < MOST_REPEATS; i++) {
        taps[i] = FIRST;
        inputs[3 * i] = inputs[3 * i + 1] = inputs[3 * i + 2] = SECOND;
        outputs[i] = OUTPUT;
    }
    e->factoring->convolve(e, &(convolution){taps, inputs, outputs, reach, count});
}

/* These sums have no headroom, and are never recalled. */
static void taps(engine *e, uint32_t repeats) { convolve_with_reach(e, repeats - 1, repeats); }

static void outputs(engine *e, uint32_t repeats) {
    for (uint32_t i = 0; i < repeats; i++) {
        e->factoring->recall(e, 1, OUTPUT);
        e->ops->multiply(e, 0, 1);
    }
}

typedef struct {
    engine *engine;
    engine_report report;
} bench;

/* The first run is not counted: some drivers finish building there. */
static double time_each(bench *b, trial *run, double least_seconds, unsigned dimensions) {
    for (uint32_t repeats = 1;; repeats *= 2) {
        const double start = clock_seconds();
        run(b->engine, repeats);
        const engine_report report = b->engine->ops->wait(b->engine);
        const double seconds = fmax(clock_seconds() - start, 1e-9);
        if (report.cause == ENGINE_LOST) b->report = report;
        if (repeats == MOST_REPEATS || (repeats > 1 && seconds >= least_seconds))
            return seconds / pow(repeats, dimensions);
    }
}

/* Only the times count, so any fault but a dead device is left for the stages to meet. */
bool costs_measure(engine *e, operation_costs *costs, failure *why) {
    AUTO_INTEGER(value);
    residue_random(value, e->modulus, host_random());
    e->ops->load(e, 0, value);
    e->factoring->store(e, FIRST, 0);

    bench b = {e, {.cause = ENGINE_FINE}};
    costs->length = e->about.length;
    costs->squaring = time_each(&b, squarings, LEAST_SECONDS, 1);
    costs->product = time_each(&b, products, LEAST_SECONDS, 1);
    costs->tap =
        time_each(&b, taps, fmax(LEAST_SECONDS, LEAST_CONVOLUTION_SQUARINGS * costs->squaring), 2);
    convolve_with_reach(e, 0, 1);
    costs->output = time_each(&b, outputs, LEAST_SECONDS, 1);
    return engine_report_check(e, b.report, why);
}

operation_costs costs_at_length(operation_costs costs, uint32_t length) {
    const double scale = (double)length / costs.length;
    return (operation_costs){length, scale * costs.squaring, scale * costs.product,
                             scale * costs.output, scale * costs.tap};
}

static grid_costs pairing_costs(const grid *s, const operation_costs *each) {
    const double products = grid_paired_products(s), greatest_j = grid_greatest_j(s);
    return (grid_costs){.setup = (greatest_j + 2 * POWERING_PRODUCTS) * each->product,
                        .step = (2 + products / (double)grid_steps(s)) * each->product,
                        .check = (greatest_j + 2 * s->table + POWERING_PRODUCTS) * each->product,
                        .longest_piece = s->table * each->product};
}

/* A batch reads g and the whole ring, and writes its outputs. */
static grid_costs polynomial_costs(const grid *s, const operation_costs *each) {
    const double n = s->table, moves = (3 * n + 1) / s->batch + 2;
    const double one_step = 2 * each->product + each->output + (n + 1) * each->tap +
                            moves * MOVE_SQUARINGS * each->squaring;
    return (grid_costs){.setup = (coefficients_products(s->d) + 12 * n + 2 * POWERING_PRODUCTS) *
                                     each->product +
                                 n * n * each->tap,
                        .step = one_step,
                        .check = (s->d / 2.0 + 2 * n + 2 * POWERING_PRODUCTS) * each->product,
                        .longest_piece = s->batch * one_step};
}

grid_costs costs_of_grid(const grid *s, const operation_costs *each) {
    grid_costs costs = (s->method == METHOD_PAIRING ? pairing_costs : polynomial_costs)(s, each);
    costs.total =
        costs.setup + (1 + CHECK_SHARE) * costs.step * (double)grid_steps(s) + costs.check;
    return costs;
}
