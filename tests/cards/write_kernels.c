/* Writes the source of each card's default plans at both wavefronts into the current folder, and
 * prints a line of JSON about each. */
#include "../unit/cards.h"

#include "base/files.h"
#include "base/memory.h"
#include "engine/device/source.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static bool write_program(const card *c, device_plan plan, bool checks_sums, failure *why) {
    plan_limits limits = card_limits(c);
    limits.checks_sums = checks_sums;
    const label file = label_of("%s-%s%s-%s.cl", c->target, plan.numbers->plan_prefix,
                                length_text(plan_length(&plan)).text, checks_sums ? "ll" : "prp");
    char *source = source_of_plan(&plan, &limits, SQUARING_KERNELS);
    const bool written =
        file_replace_unsynced(file.text, (bytes_view){source, strlen(source)}, why);
    free(source);
    json_t *about =
        json_pack("{ss ss ss ss ss si si si}", "card", c->name, "target", c->target, "file",
                  file.text, "plan", plan_text(&plan).text, "options",
                  source_options(&plan, &limits).text, "threads", plan.threads, "groups",
                  plan.groups_per_unit, "unit_local_memory", limits.unit_local_memory);
    const bool printed = json_dumpf(about, stdout, 0) == 0 && puts("") >= 0;
    json_decref(about);
    return written && (printed || fail(why, "cannot print"));
}

/* With the exact check, and without. */
static bool write_plan(const card *c, device_plan plan, failure *why) {
    return write_program(c, plan, true, why) && write_program(c, plan, false, why);
}

int main(void) {
    failure why;
    for (const card *c = CARDS; c < CARDS + CARD_COUNT; c++) {
        for (size_t i = 0; i < COUNT_OF(WAVEFRONT_EXPONENTS); i++) {
            const uint32_t p = WAVEFRONT_EXPONENTS[i];
            if (write_plan(c, card_default_plan(c, &NTT_ARITHMETIC, p), &why) &&
                (!c->has_fp64 || write_plan(c, card_default_plan(c, &FFT_ARITHMETIC, p), &why)))
                continue;
            fprintf(stderr, "%s\n", why.text);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
