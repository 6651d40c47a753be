#include "daemon/served.h"

#include "work/pause.h"
#include "work/queue/queue_file.h"
#include "work/status_file.h"

#include <string.h>

static json_t *text_or_null(const char *text) { return text ? json_string(text) : json_null(); }

void served_publish(const work_settings *settings, bool serves_queue) {
    status_file_say("started", json_integer(settings->started));
    status_file_say("serves_queue", json_boolean(serves_queue));
    status_file_say("queue", text_or_null(serves_queue ? worker_queue_file(settings).text : NULL));
    status_file_say("results", json_string(worker_results_file(settings).text));
    status_file_say("autoprimenet", json_boolean(settings->autoprimenet));
    status_file_say("computer", text_or_null(settings->computer));
}

json_t *served_find_servers(failure *why) {
    json_t *statuses = status_files_read(why);
    for (size_t i = json_array_size(statuses); i-- > 0;) {
        const json_t *status = json_array_get(statuses, i);
        if (!json_flag_in(status, "alive") || !*json_text_in(status, "queue") ||
            json_object_get(status, "supervisor"))
            json_array_remove(statuses, i);
    }
    return statuses;
}

work_settings served_settings(const work_settings *settings, const json_t *server) {
    work_settings theirs = *settings;
    theirs.autoprimenet = json_flag_in(server, "autoprimenet");
    theirs.queue_file = theirs.autoprimenet ? NULL : json_text_in(server, "queue");
    if (!theirs.results_file && !theirs.autoprimenet)
        theirs.results_file = json_text_in(server, "results");
    return theirs;
}

static path full_name(const char *file) {
    return file_exists(file)
               ? path_followed(file)
               : path_of("%s/%s", path_followed(path_folder(file).text).text, path_last_part(file));
}

bool are_same_file(const char *a, const char *b) {
    return strcmp(a, b) == 0 || strcmp(full_name(a).text, full_name(b).text) == 0;
}

static void add_once(listing *files, const char *file) {
    for (size_t i = 0; i < files->count; i++) {
        if (are_same_file(files->names[i], file)) return;
    }
    listing_add(files, file);
}

/* AutoPrimeNet may have more workers than we do. */
static void add_files(work_settings each, served_files *files) {
    for (each.worker = 0; each.worker < (each.autoprimenet ? MOST_WORKERS : 1); each.worker++) {
        const path queue = worker_queue_file(&each), results = worker_results_file(&each);
        if (queue_file_version(queue.text)) add_once(&files->queues, queue.text);
        if (file_exists(results.text)) add_once(&files->results, results.text);
    }
    if (file_exists(PLUS_ONE_RESULTS)) add_once(&files->results, PLUS_ONE_RESULTS);
}

bool served_files_find(const work_settings *settings, served_files *files, failure *why) {
    *files = (served_files){0};
    json_auto_t *servers = names_queue(settings) ? json_array() : served_find_servers(why);
    if (!servers) return false;
    EACH_JSON(server, servers) add_files(served_settings(settings, server), files);
    if (json_array_size(servers) == 0) add_files(*settings, files);
    return true;
}

void served_files_free(served_files *files) {
    listing_free(&files->queues);
    listing_free(&files->results);
}
