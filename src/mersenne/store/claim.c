#include "mersenne/store/claim.h"

#include "base/host.h"

#include <inttypes.h>

enum { CREATE_TRIES = 5 };

path claim_file(const claim *c, const char *suffix) {
    return path_of("%s/%s%s", c->folder.text, c->prefix.text, suffix);
}

static bool remove_old_staging(const claim *c, failure *why) {
    auto_listing old = {0};
    const label start = label_of("%s.staging-", c->prefix.text);
    bool removed = folder_list(c->folder.text, start.text, "", &old, why);
    for (size_t i = 0; removed && i < old.count; i++)
        removed = folder_remove_all(path_of("%s/%s", c->folder.text, old.names[i]).text, why);
    return removed;
}

lock_outcome claim_try(claim *c, failure *why) {
    c->staging = claim_file(c, label_of(".staging-%016" PRIx64, host_random()).text);

    /* A process that is just finishing may remove the empty folder between our two steps. */
    lock_outcome outcome = LOCK_FAILED;
    for (int i = 0; i < CREATE_TRIES && outcome == LOCK_FAILED; i++) {
        if (folder_create(c->folder.text, why))
            outcome = lock_try(&c->lock, claim_file(c, ".lock").text, why);
    }
    if (outcome != LOCK_TAKEN) return outcome;
    if (remove_old_staging(c, why) && folder_create(c->staging.text, why)) return LOCK_TAKEN;
    claim_release(c);
    return LOCK_FAILED;
}

bool claim_is_taken(const claim *c) { return lock_is_held(claim_file(c, ".lock").text); }

path claim_proof_file(const claim *c) { return claim_file(c, ".proof"); }

path claim_journal(const claim *c) { return claim_file(c, ".result"); }

bool claim_has_result(const claim *c) { return file_exists(claim_journal(c).text); }

bool claim_check(const claim *c, failure *why) {
    return (lock_is_ours(&c->lock) && file_exists(c->staging.text)) ||
           fail(why, "lost the claim on %s: another process took it, or the folder was removed",
                c->folder.text);
}

void claim_release(claim *c) {
    failure ignored; /* the next owner removes it */
    folder_remove_all(c->staging.text, &ignored);
    lock_release(&c->lock);
    folder_remove_if_empty(c->folder.text);
}
