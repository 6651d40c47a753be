#include "cli/commands.h"

#include "base/log.h"
#include "cli/exponent_list.h"
#include "daemon/job_folders.h"

typedef struct {
    bool removes;
    size_t rows, needless, in_use;
    uint64_t needless_bytes;
    modulus first_unfinished;
} tally;

static void show_work(void *context, const stored_work *work) {
    tally *t = context;
    const bool is_needless = work->state == WORK_NEEDLESS;
    log_output("%-20s %-4s %8s  %s: %s", modulus_folder(work->modulus).text,
               work->kind ? work->kind->name : "", size_text(work->bytes).text,
               !is_needless ? "stays"
               : t->removes ? "removed"
                            : "can go",
               work->reason);
    t->rows++;
    t->needless += is_needless;
    t->needless_bytes += is_needless ? work->bytes : 0;
    t->in_use += work->state == WORK_IN_USE;
    if (work->state == WORK_UNFINISHED && !t->first_unfinished.exponent)
        t->first_unfinished = work->modulus;
}

static void sum_up(const tally *t) {
    if (t->needless == 0) {
        log_output("Nothing to remove");
    } else {
        log_output(t->removes ? "Freed %s" : "With --yes, this frees %s",
                   size_text(t->needless_bytes).text);
    }
    if (t->first_unfinished.exponent)
        log_note("unfinished work goes only if you name it, as in cllucas --clean --yes %u%s",
                 t->first_unfinished.exponent,
                 t->first_unfinished.is_plus_one ? " --plus-one" : "");
}

bool command_clean(invocation *run, failure *why) {
    auto_exponent_list named = {
        .rule = {.may_be_composite = true, .most = UINT32_MAX, .takes_plus_one = true},
        .form = invocation_bare_form(run)};
    tally t = {.removes = run->chosen.yes};
    for (size_t i = 0; i < run->rest.count; i++) {
        if (!exponent_list_add(&named, run->rest.words[i], why)) return false;
    }
    const cleaning order = {named.exponents, named.count, named.form >= PLUS_ONE_FORM,
                            t.removes,       show_work,   &t};
    if (!job_folders_clean(&order, &run->work, why)) return false;
    if (named.count && !t.rows)
        return fail_input(why, "this folder has no work on what you named; check --dir");
    sum_up(&t);
    return !named.count || !t.removes || !t.in_use ||
           fail(why, "some of what you named has stayed");
}
