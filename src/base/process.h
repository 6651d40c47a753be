/* Other processes: copies of this program that work for it, and the user's own programs. */
#pragma once

#include "base/disk.h"
#include "base/text.h"

/* A copy of this program: a worker, which sends heartbeats, or a helper, which answers messages. */
typedef struct {
    process_handle process;
    descriptor channel; /* both ways */
} child;

/* Runs this program afresh; a mere fork would hang in OpenCL. The copy must call
 * process_become_child, and then lives no longer than its parent. */
bool child_start(child *c, const char *const *arguments, failure *why);
bool process_become_child(child *parent, failure *why);
bool process_become_worker(failure *why); /* the same, and starts the heartbeat */

/* If root runs this in another user's folder, it goes on as that user, who can then use all that it
 * writes there. It keeps the groups that give access to a GPU. */
bool process_become_folder_owner(failure *why);

int process_parent_id(void); /* of a worker */

/* Starts this program afresh, in place of this process. Returns only if that fails, as it always
 * does on Windows. */
void process_restart(const char *const *arguments);

bool child_was_heard(const child *c); /* since the last call; a healthy one beats every second */
void child_ask_to_stop(const child *c);
void child_kill(const child *c);

typedef struct {
    int status; /* of its exit, or -1 after a signal or a crash */
    label text;
} ending;

bool child_has_ended(child *c, ending *how); /* never waits; true only once */
ending child_end(child *c);                  /* kills it, and waits for that */

/* Both wait for the whole message, and return false if the other side has gone. */
bool child_send(const child *c, const void *message, size_t size);
bool child_receive(const child *c, void *message, size_t size);

/* Waits until one of the children has a message or has gone, and gives its index. */
bool children_wait(const child *children, size_t count, size_t *index, failure *why);

/* Runs a program from PATH with no shell, and fails if it does. One that takes longer than
 * `patience` seconds is left to run on. */
bool process_run(const char *const *arguments, double patience, failure *why);
