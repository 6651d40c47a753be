/* The proof's part in a PRP test: its power at the start, and building it at the end. */
#pragma once

#include "base/json_file.h"
#include "mersenne/run/runner.h"

bool proof_open_points(runner *r, bool is_new);
bool proof_choose_power(runner *r, bool is_new);
step proof_finish(runner *r, label *md5);

/* Moves a finished proof into PROOF_FOLDER. */
bool proof_is_possible(modulus m);

bool proof_publish(const claim *c, const json_t *notes, failure *why);
