#include "work/series.h"

#include "base/digest.h"
#include "base/log.h"
#include "base/stop.h"
#include "work/finish.h"
#include "work/primenet.h"
#include "work/queue/failed_jobs.h"
#include "work/queue/reported.h"
#include "work/worker.h"

#include <math.h>
#include <string.h>

enum { NAME_BYTES = 8 };

/* The file that keeps a series' place. Its name is a hash of all that makes one command the same as
 * another. */
static path place_file(const assignment *first, const uint32_t *exponents, size_t count) {
    const label key = assignment_key(first, false);
    const bytes_view parts[] = {{key.text, strlen(key.text)},
                                {exponents, count * sizeof *exponents}};
    uint8_t digest[SHA3_BYTES];
    digest_sha3(parts, COUNT_OF(parts), digest);
    return path_of(STATUS_FOLDER "/%s.series", hex_text(digest, NAME_BYTES).text);
}

/* The place is written before each job. The size of the results file tells afterwards whether that
 * one ended. */
static bool write_place(const char *file, size_t index, const char *results_file, failure *why) {
    uint64_t size = 0;
    if (!results_size(results_file, &size, why) || !folder_create(STATUS_FOLDER, why)) return false;
    json_auto_t *place =
        must_have(json_pack("{sI ss sI}", "index", (json_int_t)index, "results_file", results_file,
                            "results_size", (json_int_t)size));
    return json_file_replace(file, NULL, place, why);
}

static bool read_place(const char *file, assignment *job, const uint32_t *exponents, size_t count,
                       size_t *index, failure *why) {
    *index = 0;
    if (!file_exists(file)) return true;
    json_auto_t *place = json_file_read(file);
    *index = (size_t)fmax(0, fmin(json_number_in(place, "index"), (double)count - 1));
    job->modulus.exponent = exponents[*index];
    bool has_ended = false;
    const bool is_read =
        reported_since(json_text_in(place, "results_file"),
                       (uint64_t)json_number_in(place, "results_size"), job, &has_ended, why);
    *index += has_ended && !assignment_has_journal(job);
    if (is_read && *index > 0)
        log_note("going on after %s, with %zu of %zu exponents done",
                 modulus_name((modulus){exponents[*index - 1], job->modulus.is_plus_one}).text,
                 *index, count);
    return is_read;
}

bool series_run(assignment *job, const uint32_t *exponents, size_t count,
                const work_settings *settings, failure *why) {
    job->modulus.exponent = exponents[0];
    const path file = place_file(job, exponents, count),
               results_file = job_results_file(settings, job->kind, job->modulus);
    const bool keeps_place = count > 1 && !settings->run.stop_after;
    size_t first = 0;
    if (keeps_place && !read_place(file.text, job, exponents, count, &first, why)) return false;
    for (size_t i = first; i < count; i++) {
        if (i > first && (stop_requested() || finish_is_asked(settings))) return true;
        job->modulus.exponent = exponents[i];
        if (keeps_place && !write_place(file.text, i, results_file.text, why)) return false;
        const run_outcome outcome = worker_run_one(job, settings, why);
        if (outcome == RUN_FAILED) return false;
        if (outcome == RUN_STOPPED && stop_requested()) return true;
    }
    return !keeps_place || file_remove(file.text, why);
}
