#include "work/journal.h"

#include "base/json_file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT(optional)                                                                           \
    "{si ss ss ss sI ss ss ss si si si s" optional "i s" optional "b s" optional "I s" optional    \
    "I s" optional "I s" optional "I s" optional "b s" optional "s s" optional "s}"
#define FIELDS(FIELD)                                                                              \
    FIELD(version), FIELD(result), FIELD(announcement), FIELD(results_file), FIELD(results_size),  \
        FIELD(queue_file), FIELD(id), FIELD(factors), FIELD(squarings), FIELD(copies),             \
        FIELD(proof_power), FIELD(residue_type), FIELD(only_line_left), FIELD(b1), FIELD(b2),      \
        FIELD(b2_start), FIELD(finished_b1), FIELD(keeps_line), FIELD(pminus1_name),               \
        FIELD(shortfall)
#define PACKED(name) #name, j->name
#define UNPACKED(name) #name, &j->name

bool journal_write(const char *file, const char *staging, const journal *j, failure *why) {
    json_error_t error;
    json_t *object = json_pack_ex(&error, 0, FORMAT(""), FIELDS(PACKED));
    if (!object) return fail(why, "cannot record the result: %s", error.text);
    char *text = must_have(json_dumps(object, JSON_INDENT(2)));
    const bool written = file_replace(file, staging, &(bytes_view){text, strlen(text)}, 1, why);
    free(text);
    json_decref(object);
    return written;
}

json_t *journal_read(const char *file, journal *j, failure *why) {
    json_error_t error;
    json_t *object = json_file_load(file, why);
    *j = (journal){.pminus1_name = "", .shortfall = ""};
    if (!object || json_unpack_ex(object, &error, 0, FORMAT("?"), FIELDS(UNPACKED)) != 0) {
        if (object) fail(why, "cannot read %s: %s", file, error.text);
        fail_job(why, "%s; if its result is missing, remove it and run the test again", why->text);
    } else if (j->version > JOURNAL_VERSION) {
        fail_job(why, "%s was written by a newer cllucas; use that one", file);
    } else {
        return object;
    }
    json_decref(object);
    return NULL;
}
