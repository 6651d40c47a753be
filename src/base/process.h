/* Other processes: copies of this program that work for it, and the user's own programs. */
#ifndef CLLUCAS_BASE_PROCESS_H
#define CLLUCAS_BASE_PROCESS_H

#include "base/disk.h"
#include "base/text.h"

typedef struct {
    process_handle process;
    descriptor heartbeat;
} child;

/* Runs this program afresh; a mere fork would hang in OpenCL. The copy must call
 * process_become_child, and then lives no longer than its parent. */
bool child_start(child *c, const char *const *arguments, failure *why);
bool process_become_child(failure *why);

/* If root runs this in another user's folder, it goes on as that user, who can then use all that it
 * writes there. It keeps the groups that give access to a GPU. */
bool process_become_folder_owner(failure *why);

int process_parent_id(void); /* of a child */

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

/* A copy of this program that answers messages. It too lives no longer than its parent. */
typedef struct {
    process_handle process;
    descriptor channel;
} helper;

bool helper_start(helper *h, const char *flag, failure *why);
bool process_become_helper(helper *parent, failure *why);

/* Both wait for the whole message, and return false if the other side has gone. */
bool helper_send(const helper *h, const void *message, size_t size);
bool helper_receive(const helper *h, void *message, size_t size);

/* Waits until one of them has a message or has gone, and gives its index. */
bool helpers_wait(const helper *helpers, size_t count, size_t *index, failure *why);

ending helper_end(helper *h);

/* Runs a program from PATH with no shell, and fails if it does. One that takes longer than
 * `patience` seconds is left to run on. */
bool process_run(const char *const *arguments, double patience, failure *why);

#endif
