/* Writes checkpoints and proof points on other threads, so that the device never waits for a disk.
 *
 * After a failed checkpoint the test goes on. After a failed point it must stop, and no later
 * checkpoint is written: so a test that resumes never lacks a point. */
#pragma once

#include "base/task.h"
#include "mersenne/proof/points.h"
#include "mersenne/sequence.h"
#include "mersenne/store/claim.h"

#define PROOF_DISK_ADVICE                                                                          \
    "The checkpoints and the proof points are kept; start again once the disk works and has "      \
    "room, or give a lower --proof-power"

typedef struct saver saver;

typedef struct {
    const saver *owner;
    task *task;
    test_state state;
    bool verified, failed;
    failure why;
} background_write;

struct saver {
    const claim *claim;
    const char *archive;
    const point_store *points;
    background_write checkpoint, point;
};

void saver_open(saver *s, const claim *c, const char *archive, const point_store *points);
void saver_close(saver *s);

/* Each takes a copy, after waiting for the previous write of its kind. */
void saver_checkpoint(saver *s, const test_state *state, bool verified);
void saver_point(saver *s, const test_state *state);

/* Whether the latest checkpoint is known to have failed. Never waits. */
bool saver_is_behind(saver *s);

/* Whether a point is known to have failed. Never waits. */
bool saver_has_lost_point(saver *s, failure *why);

/* Waits for all writes, and tries a failed checkpoint once more. */
bool saver_flush(saver *s, failure *why);
