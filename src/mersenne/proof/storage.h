/* Which disk a test's proof points are on, and how the tests share its room.
 *
 * A test notes what it will need in all, in points.reserved beside its points. If they are not in
 * its own folder, points.where in that folder says where they are. */
#pragma once

#include "mersenne/proof/points.h"
#include "mersenne/store/claim.h"

typedef struct {
    const char *folder; /* or NULL for the working folder */
    uint64_t limit;     /* bytes for all tests' points together, or 0 */
    uint32_t workers;   /* that each deserve a share */
} proof_storage;

/* Finds the points where the test has left them, or makes a folder for them. If they are on a disk
 * that is absent now, it fails and changes nothing. */
bool storage_open(const proof_storage *storage, const claim *c, bool expects_points,
                  point_store *points, failure *why);

typedef struct {
    uint32_t power;
    uint64_t needed, room; /* bytes */
} reservation;

/* Reserves room for the given power; or if it `may_lower` that, for the greatest that fits. Fails
 * if none does. */
bool storage_reserve(const proof_storage *storage, const point_store *points, uint32_t power,
                     bool may_lower, reservation *made, failure *why);

/* Where the test's note says that its points are; or in its own folder. */
point_store storage_noted_points(modulus m);

/* The size of the points that are not in the test's own folder. */
uint64_t storage_bytes_elsewhere(modulus m);

/* Adds the test's points and its notes of them. It follows no link. */
bool storage_list(const claim *c, listing *files, failure *why);

void storage_remove_empty_folders(const point_store *points);

/* Removes the test's points, wherever they are. */
bool storage_clear(const proof_storage *storage, const claim *c, failure *why);
