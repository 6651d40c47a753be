/* The queues and the results files of a working folder. A process that serves a queue names its
 * files in its status, since its flags and its settings at the time are known to nobody else. */
#pragma once

#include "work/settings.h"

/* For a process that runs jobs or workers, before it opens its status and after a reload. */
void served_publish(const work_settings *settings, bool serves_queue);

/* The statuses of the living daemons, and of the workers that serve a queue without one. */
json_t *served_find_servers(failure *why);

/* `settings` with the files of that server, which must outlive the result. */
work_settings served_settings(const work_settings *settings, const json_t *server);

/* The queues and results files that exist, each once. They are the servers' files, unless the
 * settings name a queue, or nothing is served. */
typedef struct {
    listing queues, results;
} served_files;

bool served_files_find(const work_settings *settings, served_files *files, failure *why);
void served_files_free(served_files *files);
#define auto_served_files RELEASED_BY(served_files_free) served_files

static inline bool names_queue(const work_settings *settings) {
    return settings->queue_file || settings->autoprimenet;
}

bool are_same_file(const char *a, const char *b); /* which need not exist */
