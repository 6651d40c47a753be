#include "mersenne/store/record.h"

#include <string.h>
#include <zlib.h>

enum { MAGIC_BYTES = 8, PREFIX_WORDS = 4, CRC_BYTES = 4, MAX_RECORD_BYTES = 1 << 30 };

static size_t field_count(record_format format) { return format.field_counts[format.version - 1]; }

static uint32_t number_field(modulus m) { return m.exponent | (uint32_t)m.is_plus_one << 31; }

size_t record_bytes(record_format format) {
    return (PREFIX_WORDS + field_count(format)) * sizeof(uint32_t) +
           format.residue_count * residue_size(format.modulus) + CRC_BYTES;
}

bool envelope_write(const char *file, const char *staging, record_format format,
                    const bytes_view *body, size_t count, failure *why) {
    uint32_t prefix[PREFIX_WORDS] = {0, 0, format.version, number_field(format.modulus)}, crc = 0;
    memcpy(prefix, format.magic, MAGIC_BYTES);
    auto_free bytes_view *parts = allocate(count + 2, sizeof *parts);
    parts[0] = (bytes_view){prefix, sizeof prefix};
    memcpy(parts + 1, body, count * sizeof *body);
    for (size_t i = 0; i <= count; i++) crc = (uint32_t)crc32_z(crc, parts[i].data, parts[i].size);
    parts[count + 1] = (bytes_view){&crc, sizeof crc};
    return file_replace(file, staging, parts, count + 2, why);
}

bool record_write(const char *file, const char *staging, record_format format,
                  const uint32_t *fields, const mpz_srcptr *residues, failure *why) {
    auto_free bytes *values = allocate(format.residue_count, sizeof *values);
    auto_free bytes_view *body = allocate(format.residue_count + 1, sizeof *body);
    body[0] = (bytes_view){fields, field_count(format) * sizeof *fields};
    for (size_t i = 0; i < format.residue_count; i++) {
        values[i] = residue_to_bytes(residues[i], format.modulus);
        body[i + 1] = (bytes_view){values[i].data, values[i].size};
    }
    const bool written = envelope_write(file, staging, format, body, format.residue_count + 1, why);
    for (size_t i = 0; i < format.residue_count; i++) free(values[i].data);
    return written;
}

record_outcome record_is_damaged(failure *why, const char *file, const char *how) {
    fail_job(why, "%s %s", file, how);
    return RECORD_DAMAGED;
}

record_outcome envelope_read(const char *file, record_format *format, size_t limit, bytes *contents,
                             failure *why) {
    uint32_t prefix[PREFIX_WORDS], crc = 0;
    if (!file_read(file, limit, contents, why))
        return why->blame == BLAME_INPUT ? RECORD_DAMAGED : RECORD_REFUSED;
    if (contents->size < sizeof prefix + CRC_BYTES)
        return record_is_damaged(why, file, "is empty or cut short");
    memcpy(prefix, contents->data, sizeof prefix);
    memcpy(&crc, contents->data + contents->size - CRC_BYTES, CRC_BYTES);
    if (crc != crc32_z(0, contents->data, contents->size - CRC_BYTES))
        return record_is_damaged(why, file, "is damaged: its checksum is wrong");
    if (memcmp(prefix, format->magic, MAGIC_BYTES) != 0 || prefix[2] == 0)
        return record_is_damaged(why, file, "is another kind of file");
    if (prefix[2] > format->version) {
        fail_job(why, "%s has format version %u, but this cllucas reads up to %u; use a newer one",
                 file, prefix[2], format->version);
        return RECORD_REFUSED;
    }
    if (prefix[3] != number_field(format->modulus))
        return record_is_damaged(why, file, "belongs to another exponent");
    format->version = prefix[2];
    contents->size -= sizeof prefix + CRC_BYTES;
    memmove(contents->data, contents->data + sizeof prefix, contents->size);
    return RECORD_READ;
}

record_outcome record_read(const char *file, record_format format, uint32_t *fields,
                           const mpz_ptr *residues, failure *why) {
    auto_bytes body = {0};
    const size_t newest_count = field_count(format);
    const record_outcome outcome = envelope_read(file, &format, MAX_RECORD_BYTES, &body, why);
    if (outcome != RECORD_READ) return outcome;
    const size_t header = field_count(format) * sizeof *fields, each = residue_size(format.modulus);
    if (body.size != header + format.residue_count * each)
        return record_is_damaged(why, file, "has the wrong size");
    memset(fields, 0, newest_count * sizeof *fields);
    memcpy(fields, body.data, header);
    for (size_t i = 0; i < format.residue_count; i++) {
        if (!residue_from_bytes(residues[i], body.data + header + i * each, format.modulus))
            return record_is_damaged(why, file, "holds a value that is too large");
    }
    return RECORD_READ;
}
