#include "mersenne/jacobi.h"

#include "base/memory.h"
#include "base/task.h"
#include "engine/residue.h"

#include <stdlib.h>

struct jacobi_check {
    task *task;
    test_state state;
    bool passed;
};

bool jacobi_passes(const test_state *state) {
    if (state->iteration == 0) return mpz_cmp_ui(state->value, 4) == 0;
    mpz_t less_two, modulus;
    mpz_inits(less_two, modulus, NULL);
    mpz_sub_ui(less_two, state->value, 2);
    residue_modulus(modulus, state->exponent);
    const bool passed = mpz_jacobi(less_two, modulus) == -1;
    mpz_clears(less_two, modulus, NULL);
    return passed;
}

static void compute(void *data) {
    jacobi_check *check = data;
    check->passed = jacobi_passes(&check->state);
}

static void dispose(void *data) {
    jacobi_check *check = data;
    state_clear(&check->state);
    free(check);
}

jacobi_check *jacobi_start(const test_state *state) {
    jacobi_check *check = allocate(1, sizeof *check);
    state_init(&check->state);
    state_copy(&check->state, state);
    check->task = task_start(compute, check);
    return check;
}

bool jacobi_is_done(const jacobi_check *check) { return task_is_done(check->task); }

bool jacobi_passed(const jacobi_check *check) { return check->passed; }

const test_state *jacobi_state(const jacobi_check *check) { return &check->state; }

void jacobi_discard(jacobi_check *check) {
    if (check) task_abandon(check->task, dispose);
}
