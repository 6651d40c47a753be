#include "mersenne/jobs/pminus1.h"

#include "mersenne/factors.h"
#include "mersenne/jobs/ll.h"
#include "mersenne/jobs/prp.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ANNOUNCED_BYTES = 120 };

static void put_answer(json_t *result, const job_input *input, const verdict *v) {
    json_put_text(result, "status", v->factors[0] ? "F" : "NF");
    json_put(result, "exponent", json_integer(input->exponent));
    json_put_text(result, "worktype", PMINUS1_JOB.worktype);
    if (v->factors[0]) json_put(result, "factors", factors_json(v->factors));
    if (input->factors) json_put(result, "known-factors", factors_json(input->factors));
    json_put(result, "b1", json_integer((json_int_t)v->b1));
    /* PrimeNet takes `b2` to mean that every prime up to it was tried. */
    if (v->b2 && !v->has_gap) json_put(result, "b2", json_integer((json_int_t)v->b2));
    if (v->b2_start) {
        json_put(result, "b2-start", json_integer((json_int_t)v->b2_start));
        json_put(result, "b2-end", json_integer((json_int_t)v->b2));
    }
    const factoring_request *asked = &input->factoring;
    json_put_text(result, "given",
                  asked->b1 && asked->b2 ? "b1,b2"
                  : asked->b1            ? "b1"
                  : asked->b2            ? "b2"
                                         : NULL);
}

static label announce(const job_input *input, const verdict *v) {
    (void)input;
    const label found =
        !v->factors[0] ? label_of("no factor")
        : strlen(v->factors) > MOST_ANNOUNCED_BYTES
            ? label_of("factors in the results file")
            : label_of("factor%s %s", strchr(v->factors, ',') ? "s" : "", v->factors);
    const label stage2 =
        v->b2_start ? label_of(", stage 2 from %" PRIu64 " to %" PRIu64, v->b2_start, v->b2)
        : v->b2     ? label_of(", B2 = %" PRIu64, v->b2)
                    : (label){""};
    return label_of(" P-1, %s, B1 = %" PRIu64 "%s", found.text, v->b1, stage2.text);
}

#define PMINUS1_MEMBERS                                                                            \
    .name = "P-1", .worktype = "P-1", .takes_factors = true, .put_answer = put_answer,             \
    .announce = announce, .check_key = "gerbicz", .check_error_bit = 20

const job_kind PMINUS1_JOB = {PMINUS1_MEMBERS, .file_prefix = "pm1"};

const job_kind *pminus1_owed_by(const job_kind *test) {
    static const job_kind FOR_LL = {PMINUS1_MEMBERS, .file_prefix = "ll.pm1"},
                          FOR_PRP = {PMINUS1_MEMBERS, .file_prefix = "prp.pm1"};
    return test == &LL_JOB ? &FOR_LL : test == &PRP_JOB ? &FOR_PRP : NULL;
}
