/* The envelope of checkpoints and proof points (docs/formats.md): eight bytes of magic, a version,
 * the exponent, 32-bit fields, residues, and a CRC-32 of it all. Every later version must begin and
 * end the same way, so that a newer file can be told from a damaged one. */
#pragma once

#include "engine/modulus.h"

enum { RECORD_MAX_FIELDS = 24 };

typedef struct {
    const char *magic;
    uint32_t version; /* to write; or the newest that can be read */
    modulus modulus;
    const size_t *field_counts; /* for each version from 1 on, which only ever adds fields */
    size_t residue_count;
} record_format;

typedef enum {
    RECORD_READ,
    RECORD_DAMAGED,
    RECORD_REFUSED, /* newer, or unreadable for now: leave it alone */
} record_outcome;

/* The envelope alone, round any body. Of the format, these take the magic, the version and the
 * modulus. Reading sets `version` to the file's, and leaves the body at `contents->data`. */
bool envelope_write(const char *file, const char *staging, record_format format,
                    const bytes_view *body, size_t count, failure *why);
record_outcome envelope_read(const char *file, record_format *format, size_t limit, bytes *contents,
                             failure *why);
record_outcome record_is_damaged(failure *why, const char *file, const char *how);

size_t record_bytes(record_format format);

bool record_write(const char *file, const char *staging, record_format format,
                  const uint32_t *fields, const mpz_srcptr *residues, failure *why);

/* The fields that an older version lacks are 0. */
record_outcome record_read(const char *file, record_format format, uint32_t *fields,
                           const mpz_ptr *residues, failure *why);
