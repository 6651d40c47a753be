#include "cli/commands.h"

#include "base/log.h"
#include "cli/display.h"
#include "daemon/metrics.h"
#include "daemon/overview.h"
#include "daemon/page.h"
#include "daemon/wording.h"
#include "work/new_prime.h"

enum { MOST_SHOWN_JOBS = 20 };

static void show_worker(const json_t *overview, const json_t *worker) {
    const json_t *job = json_object_get(worker, "job");
    log_output("Worker %.0f (process %.0f on %s): %s", json_number_in(worker, "worker"),
               json_number_in(worker, "process"), json_text_in(worker, "host"),
               worker_state_text(overview, worker).text);
    if (!json_is_object(job)) return;
    log_output("  %s %s: %s", json_text_in(job, "test"), number_text(job).text, job_text(job).text);
    const char *device = json_text_in(job, "device");
    if (*device) log_output("  on %s", device);
    if (readings_text(job).text[0]) log_output("  card: %s", readings_text(job).text);
    if (*json_text_in(job, "activity")) log_output("  now: %s", json_text_in(job, "activity"));
}

static void show_queue(const json_t *queue) {
    log_output("Queue: %s", queue_summary_text(queue).text);
    EACH_JSON(item, json_object_get(queue, "listed")) {
        if (item_index == MOST_SHOWN_JOBS) {
            log_output("  and %.0f more", json_number_in(queue, "jobs") - MOST_SHOWN_JOBS);
            break;
        }
        const label end = minute_text(json_object_get(item, "finish_time"));
        log_output("  %-4s %-11s %s%s%s", json_text_in(item, "test"), number_text(item).text,
                   json_text_in(item, "state"), end.text[0] ? ", ends " : "", end.text);
    }
    EACH_JSON(item, json_object_get(queue, "unusable")) {
        log_output("Unusable: %s:%.0f: %s", json_text_in(item, "file"),
                   json_number_in(item, "line"), json_text_in(item, "cause"));
    }
}

static void show_overview(const json_t *overview) {
    EACH_JSON(result, json_object_get(overview, "new_primes")) {
        log_output("*** %s ***", new_prime_headline(result).text);
        log_output("%s", NEW_PRIME_ADVICE);
    }
    log_output("Daemon: %s", daemon_state_text(overview));
    EACH_JSON(item, json_object_get(overview, "workers")) show_worker(overview, item);
    EACH_JSON(item, json_object_get(overview, "paused")) {
        if (!worker_is_listed(overview, json_integer_value(item)))
            log_output("Worker %.0f: %s", json_number_value(item),
                       paused_text(overview, item_index).text);
    }
    show_queue(json_object_get(overview, "queue"));
    EACH_JSON(item, json_object_get(overview, "set_aside")) {
        log_output("Set aside: %s %s: %s", json_text_in(item, "test"), number_text(item).text,
                   json_text_in(item, "cause"));
    }
    log_output("Disk: %s", disk_text(json_object_get(overview, "disk")).text);
    EACH_JSON(item, json_object_get(overview, "results")) {
        if (item_index == 0) log_output("Recent results:");
        log_output("  %s  %-5s %s %s %s", json_text_in(item, "timestamp"),
                   json_text_in(item, "worktype"), number_text(item).text,
                   json_text_in(item, "status"), result_detail_text(item).text);
    }
}

/* Takes over `text`, which is NULL after a failure. */
static bool print_document(char *text, failure *why) {
    const bool printed = text && log_document(text, why);
    free(text);
    return printed;
}

bool command_status(invocation *run, failure *why) {
    if (run->chosen.html) return print_document(status_page(&run->work, why), why);
    if (run->chosen.prometheus) return print_document(status_metrics(&run->work, why), why);
    json_auto_t *overview = overview_gather(&run->work, RECENT_RESULTS, why);
    if (!overview) return false;
    if (!run->chosen.json) show_overview(overview);
    return !run->chosen.json || display_json(overview, why);
}
