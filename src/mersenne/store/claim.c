#include "mersenne/store/claim.h"

#include "base/host.h"

#include <inttypes.h>

enum { CREATE_TRIES = 5 };

path test_folder(uint32_t exponent) { return path_of("cllucas-%" PRIu32, exponent); }

path claim_file(const claim *c, const char *suffix) {
    return path_of("%s/%s%s", c->folder.text, test_file_prefix(c->kind), suffix);
}

static bool remove_old_staging(const claim *c, failure *why) {
    listing old;
    const label pattern = label_of("%s.staging-*", test_file_prefix(c->kind));
    bool removed = folder_list(c->folder.text, pattern.text, &old, why);
    for (size_t i = 0; removed && i < old.count; i++)
        removed = folder_remove_all(path_of("%s/%s", c->folder.text, old.names[i]).text, why);
    listing_free(&old);
    return removed;
}

lock_outcome claim_try(claim *c, test_kind kind, uint32_t exponent, failure *why) {
    *c = (claim){.kind = kind, .exponent = exponent, .folder = test_folder(exponent)};
    c->staging = claim_file(c, label_of(".staging-%016" PRIx64, host_random()).text);

    /* A process that is just finishing may remove the empty folder between our two steps. */
    lock_outcome outcome = LOCK_FAILED;
    for (int i = 0; i < CREATE_TRIES && outcome == LOCK_FAILED; i++) {
        if (folder_create(c->folder.text, why))
            outcome = lock_try(&c->lock, claim_file(c, ".lock").text, why);
    }
    if (outcome == LOCK_BUSY) {
        fail(why,
             "the %s test of M%" PRIu32 " is already running here (%s); stop it, or use "
             "another --dir",
             test_name(kind), exponent, why->text);
    }
    if (outcome != LOCK_TAKEN) return outcome;
    if (remove_old_staging(c, why) && folder_create(c->staging.text, why)) return LOCK_TAKEN;
    claim_release(c);
    return LOCK_FAILED;
}

bool claim_is_taken(test_kind kind, uint32_t exponent) {
    const claim other = {.kind = kind, .folder = test_folder(exponent)};
    return lock_is_held(claim_file(&other, ".lock").text);
}

bool claim_check(const claim *c, failure *why) {
    return (lock_is_ours(&c->lock) && file_exists(c->staging.text)) ||
           fail(why, "lost the claim on %s: another process took it, or the folder was removed",
                c->folder.text);
}

void claim_release(claim *c) {
    folder_remove_if_empty(c->staging.text);
    lock_release(&c->lock);
    folder_remove_if_empty(c->folder.text);
}
