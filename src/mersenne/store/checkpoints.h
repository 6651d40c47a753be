/* The checkpoints of one test: cllucas-<p>/ll-<iteration>.ckpt, or ...-verified.ckpt for one that
 * passed a check. The last two are kept, the last two verified, and the one at the anchor.
 * docs/formats.md has a file's layout. */
#pragma once

#include "mersenne/sequence.h"
#include "mersenne/store/claim.h"
#include "mersenne/store/record.h"

/* The patterns, for folder_find, of the checkpoints with this prefix, and of those set aside. */
#define CHECKPOINT_NAMES(prefix)                                                                   \
    prefix "-#.ckpt", prefix "-#.ckpt.damaged", prefix "-#.ckpt.suspect",                          \
        prefix "-#-verified.ckpt", prefix "-#-verified.ckpt.damaged",                              \
        prefix "-#-verified.ckpt.suspect"

/* A prime is confirmed by running its last stretch again, from here. */
uint32_t anchor_iteration(const test_state *state);

/* `archive`, if not NULL, is a folder that keeps a copy of every checkpoint. */
bool checkpoints_save(const claim *c, const test_state *state, bool verified, const char *archive,
                      failure *why);

typedef struct {
    uint32_t at_most; /* iteration */
    bool verified_only;
    bool oldest; /* of those that qualify, rather than the newest */
} checkpoint_query;

typedef enum {
    CHECKPOINT_NONE,
    CHECKPOINT_UNVERIFIED,
    CHECKPOINT_VERIFIED,
    CHECKPOINT_FAILED
} checkpoint_outcome;

/* Gives the usual name to any checkpoint of this test that has another, as a copy from the archive
 * does. It has then passed no check. A file that is not one is named in a note, and left alone. */
bool checkpoints_adopt_copies(const claim *c, const test_state *start, failure *why);

/* The iteration of the newest, by its name; or 0. */
uint32_t checkpoints_latest(const claim *c);

/* Damaged checkpoints are set aside on the way, with a message. */
checkpoint_outcome checkpoints_load(const claim *c, const test_state *start, checkpoint_query query,
                                    test_state *state, failure *why);

/* Renames the checkpoints after this iteration, so that they are kept but never resumed. */
bool checkpoints_set_aside_after(const claim *c, uint32_t iteration, failure *why);

/* Likewise keeps the state from which a prime was confirmed, even after checkpoints_clear. */
bool checkpoints_keep_evidence(const claim *c, const test_state *state, failure *why);

bool checkpoints_list(const claim *c, listing *files, failure *why); /* adds to the list */
bool checkpoints_clear(const claim *c, failure *why);
