#include "base/process.h"

#include "base/clock.h"
#include "base/disk.h"
#include "base/memory.h"
#include "base/posix/linux.h"
#include "base/stop.h"
#include "base/task.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT_DESCRIPTOR = 3 };

/* The stop signals stay blocked in the child, so one that comes early waits for it. */
static int spawn_self(process_handle *process, const char *const *arguments, int to_parent) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, to_parent, PARENT_DESCRIPTOR);
    pid_t id = 0;
    if (!error)
        error =
            posix_spawn(&id, own_program_file(), &actions, NULL, (char *const *)arguments, environ);
    *process = id;
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool child_start(child *c, const char *const *arguments, failure *why) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return fail_errno(why, "cannot start a worker");
    const int error = spawn_self(&c->process, arguments, ends[1]);
    close(ends[1]);
    c->heartbeat = ends[0];
    if (!error) return true;
    close(ends[0]);
    return fail(why, "cannot start a worker: %s", strerror(error));
}

static bool bind_to_parent(failure *why) {
    return (tie_to_parent() && fcntl(PARENT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) == 0) ||
           fail_errno(why, "only cllucas itself can start a worker");
}

/* False once the parent has gone. A full pipe only means that it has not looked for a while. */
static bool send_heartbeat(void) { return write(PARENT_DESCRIPTOR, "", 1) >= 0 || errno != EPIPE; }

static void send_heartbeats(void *unused) {
    (void)unused;
    while (send_heartbeat()) clock_sleep(1);
    stop_request();
}

static int parent_id;

/* An orphan gets another parent, so the first heartbeat vouches for the id that was read before. */
bool process_become_child(failure *why) {
    parent_id = getppid();
    if (!bind_to_parent(why)) return false;
    if (!send_heartbeat()) return fail(why, "the daemon that started this worker has ended");
    task_abandon(task_start(send_heartbeats, NULL), NULL);
    return true;
}

int process_parent_id(void) { return parent_id; }

void process_restart(const char *const *arguments) {
    execv(own_program_file(), (char *const *)arguments);
}

bool child_was_heard(const child *c) {
    char beats[256];
    return read(c->heartbeat, beats, sizeof beats) > 0;
}

/* These cannot fail: the id stays ours until child_has_ended has collected it. */
void child_ask_to_stop(const child *c) { kill(c->process, SIGTERM); }
void child_kill(const child *c) { kill(c->process, SIGKILL); }

static bool collect(pid_t id, int flags, ending *how) {
    int status = 0;
    const pid_t ended = waitpid(id, &status, flags);
    if (ended == 0) return false;
    if (ended < 0) {
        *how = (ending){-1, label_of("was lost (%s)", strerror(errno))};
    } else if (WIFEXITED(status)) {
        *how =
            (ending){WEXITSTATUS(status), label_of("exited with status %d", WEXITSTATUS(status))};
    } else {
        *how = (ending){-1, label_of("was ended by a signal (%s)", strsignal(WTERMSIG(status)))};
    }
    return true;
}

bool child_has_ended(child *c, ending *how) {
    if (!collect(c->process, WNOHANG, how)) return false;
    close(c->heartbeat);
    return true;
}

bool helper_start(helper *h, const char *flag, failure *why) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(why, "cannot start a helper");
    const int error = spawn_self(&h->process, (const char *[]){"cllucas", flag, NULL}, ends[1]);
    close(ends[1]);
    h->channel = ends[0];
    if (!error) return true;
    close(ends[0]);
    return fail(why, "cannot start a helper: %s", strerror(error));
}

bool process_become_helper(helper *parent, failure *why) {
    *parent = (helper){getppid(), PARENT_DESCRIPTOR};
    return bind_to_parent(why);
}

bool helper_send(const helper *h, const void *message, size_t size) {
    return disk_write(h->channel, message, size);
}

bool helper_receive(const helper *h, void *message, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(h->channel, (char *)message + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool helpers_wait(const helper *helpers, size_t count, size_t *index, failure *why) {
    struct pollfd *events = allocate(count, sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i] = (struct pollfd){.fd = helpers[i].channel, .events = POLLIN};
    int ready = 0;
    while ((ready = poll(events, count, -1)) < 0 && errno == EINTR) continue;
    if (ready < 0) fail_errno(why, "cannot wait for a helper");
    for (*index = 0; *index < count && !events[*index].revents;) ++*index;
    free(events);
    return ready > 0;
}

ending helper_end(helper *h) {
    ending how;
    close(h->channel);
    kill(h->process, SIGKILL);
    collect(h->process, 0, &how);
    return how;
}

/* Its output goes to standard error, since scripts read ours. */
static int spawn_program(pid_t *id, const char *const *arguments) {
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    int error = posix_spawnattr_init(&attributes);
    if (error || (error = posix_spawn_file_actions_init(&actions)) != 0) return error;
    error = posix_spawnattr_setsigmask(&attributes, &none);
    if (!error) error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(id, arguments[0], &actions, &attributes, (char *const *)arguments,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void collect_when_it_ends(void *id) { collect(*(pid_t *)id, 0, &(ending){0}); }

bool process_run(const char *const *arguments, double patience, failure *why) {
    pid_t id = 0;
    const int error = spawn_program(&id, arguments);
    if (error) return fail(why, "cannot run %s: %s", arguments[0], strerror(error));
    for (const double start = clock_seconds(); clock_seconds() - start < patience;
         clock_sleep(0.005)) {
        ending how;
        if (collect(id, WNOHANG, &how))
            return how.status == 0 || fail(why, "%s %s", arguments[0], how.text.text);
    }
    pid_t *kept = allocate(1, sizeof *kept);
    *kept = id;
    task_abandon(task_start(collect_when_it_ends, kept), free);
    return true;
}
