#include "mersenne/store/record.h"

#include <string.h>
#include <zlib.h>

enum { MAGIC_BYTES = 8, PREFIX_WORDS = 4, CRC_BYTES = 4, MAX_RECORD_BYTES = 1 << 30 };

static size_t field_count(record_format format) { return format.field_counts[format.version - 1]; }

size_t record_bytes(record_format format) {
    return (PREFIX_WORDS + field_count(format)) * sizeof(uint32_t) +
           format.residue_count * residue_size(format.modulus) + CRC_BYTES;
}

bool record_write(const char *file, const char *staging, record_format format,
                  const uint32_t *fields, const mpz_srcptr *residues, failure *why) {
    uint32_t header[PREFIX_WORDS + RECORD_MAX_FIELDS] = {0, 0, format.version,
                                                         format.modulus.exponent};
    memcpy(header, format.magic, MAGIC_BYTES);
    memcpy(header + PREFIX_WORDS, fields, field_count(format) * sizeof *fields);

    auto_free bytes *bodies = allocate(format.residue_count, sizeof *bodies);
    auto_free bytes_view *parts = allocate(format.residue_count + 2, sizeof *parts);
    parts[0] = (bytes_view){header, (PREFIX_WORDS + field_count(format)) * sizeof *header};
    size_t count = 1;
    for (size_t i = 0; i < format.residue_count; i++) {
        bodies[i] = residue_to_bytes(residues[i], format.modulus);
        parts[count++] = (bytes_view){bodies[i].data, bodies[i].size};
    }
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) crc = (uint32_t)crc32_z(crc, parts[i].data, parts[i].size);
    parts[count++] = (bytes_view){&crc, sizeof crc};

    const bool written = file_replace(file, staging, parts, count, why);
    for (size_t i = 0; i < format.residue_count; i++) free(bodies[i].data);
    return written;
}

static record_outcome damaged(failure *why, const char *file, const char *how) {
    fail_job(why, "%s %s", file, how);
    return RECORD_DAMAGED;
}

static record_outcome decode(const char *file, bytes saved, record_format format, uint32_t *fields,
                             const mpz_ptr *residues, failure *why) {
    uint32_t prefix[PREFIX_WORDS], crc = 0;
    if (saved.size < sizeof prefix + CRC_BYTES) return damaged(why, file, "is empty or cut short");
    memcpy(prefix, saved.data, sizeof prefix);
    memcpy(&crc, saved.data + saved.size - CRC_BYTES, CRC_BYTES);
    if (crc != crc32_z(0, saved.data, saved.size - CRC_BYTES))
        return damaged(why, file, "is damaged: its checksum is wrong");
    if (memcmp(prefix, format.magic, MAGIC_BYTES) != 0 || prefix[2] == 0)
        return damaged(why, file, "is another kind of file");
    if (prefix[2] > format.version) {
        fail_job(why, "%s has format version %u, but this cllucas reads up to %u; use a newer one",
                 file, prefix[2], format.version);
        return RECORD_REFUSED;
    }
    if (prefix[3] != format.modulus.exponent)
        return damaged(why, file, "belongs to another exponent");

    memset(fields, 0, field_count(format) * sizeof *fields);
    format.version = prefix[2];
    const size_t header = sizeof prefix + field_count(format) * sizeof *fields;
    const size_t each = residue_size(format.modulus);
    if (saved.size != record_bytes(format)) return damaged(why, file, "has the wrong size");
    memcpy(fields, saved.data + sizeof prefix, field_count(format) * sizeof *fields);
    for (size_t i = 0; i < format.residue_count; i++) {
        if (!residue_from_bytes(residues[i], saved.data + header + i * each, format.modulus))
            return damaged(why, file, "holds a value that is too large");
    }
    return RECORD_READ;
}

record_outcome record_read(const char *file, record_format format, uint32_t *fields,
                           const mpz_ptr *residues, failure *why) {
    auto_bytes saved = {0};
    if (!file_read(file, MAX_RECORD_BYTES, &saved, why))
        return why->blame == BLAME_INPUT ? RECORD_DAMAGED : RECORD_REFUSED;
    return decode(file, saved, format, fields, residues, why);
}
