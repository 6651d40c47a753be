/* The thermostat against a model of a card: a chip that follows its load in seconds, on a cooler
 * that takes minutes, read late and in whole degrees. */
#include "opencl/thermostat.h"
#include "support.h"

#include <math.h>

typedef struct {
    double air, chip_rise, chip_seconds, cooler_rise, cooler_seconds; /* the rises at full load */
} card;

static const card CARDS[] = {{28, 30, 1, 15, 30}, {25, 18, 1.5, 42, 90}, {35, 10, 3, 55, 40}};

enum { STEPS = 6000, LATE_STEPS = 3 };
static const double STEP_SECONDS = 0.2;

typedef struct {
    double hottest, last_celsius, last_duty, most_duty;
} outcome;

static outcome simulate(card c, double limit, double most_duty) {
    thermostat t = {0};
    double chip = 0, cooler = 0, readings[LATE_STEPS] = {c.air, c.air, c.air};
    outcome seen = {0};
    for (int i = 0; i < STEPS; i++) {
        thermostat_update(&t, round(readings[i % LATE_STEPS]), limit, most_duty, STEP_SECONDS);
        chip += (c.chip_rise * t.duty - chip) * STEP_SECONDS / c.chip_seconds;
        cooler += (c.cooler_rise * t.duty - cooler) * STEP_SECONDS / c.cooler_seconds;
        const double celsius = readings[i % LATE_STEPS] = c.air + chip + cooler;
        seen =
            (outcome){fmax(seen.hottest, celsius), celsius, t.duty, fmax(seen.most_duty, t.duty)};
    }
    return seen;
}

static void a_card_settles_just_below_its_limit(void **unused) {
    for (const card *c = CARDS; c < CARDS + COUNT_OF(CARDS); c++) {
        for (int limit = 45; limit <= 72; limit += 9) {
            const outcome seen = simulate(*c, limit, 1);
            assert_true(seen.hottest < limit);
            assert_true(seen.last_celsius > limit - 5);
        }
    }
}

static void a_cool_card_runs_at_the_duty_that_was_set(void **unused) {
    assert_true(simulate(CARDS[0], 80, 1).last_duty == 1);
    const outcome half = simulate(CARDS[0], 80, 0.5);
    assert_true(half.last_duty == 0.5 && half.most_duty == 0.5);
}

static void a_lost_reading_changes_nothing(void **unused) {
    thermostat t = {0};
    thermostat_update(&t, 90, 80, 1, STEP_SECONDS);
    thermostat_update(&t, NAN, 80, 1, STEP_SECONDS);
    assert_true(t.duty == LEAST_DUTY);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_card_settles_just_below_its_limit),
                                       cmocka_unit_test(a_cool_card_runs_at_the_duty_that_was_set),
                                       cmocka_unit_test(a_lost_reading_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
