/* Keeps one worker process running for each device. */
#pragma once

#include "work/settings.h"

/* Keeps the status page and the metrics fresh, in the settings' status folder if there is one.
 * A failure is logged once, and stops nothing. */
void publish_status(const work_settings *settings);

typedef struct {
    listing arguments; /* for every worker */
    listing devices;   /* an empty name leaves the choice to the worker */
    uint32_t hang_seconds;
    /* With new settings the workers save and stop, and the run ends. If one cannot save, the
     * settings are dropped, and the run goes on. */
    bool (*has_new_settings)(void *context);
    void (*drop_new_settings)(void *context, const failure *why);
    void *context;
} worker_setup;

/* A worker gets those arguments and --as-worker=NUMBER/COUNT:DEVICE. One that fails is started
 * again after a growing pause: a few times, or for ever if the settings say to wait for work. */
bool supervisor_run(const worker_setup *setup, const work_settings *settings, failure *why);
