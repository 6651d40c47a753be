#include "base/process.h"

#include "base/clock.h"
#include "base/disk.h"
#include "base/memory.h"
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
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(why, "cannot start another process");
    const int error = spawn_self(&c->process, arguments, ends[1]);
    close(ends[1]);
    c->channel = ends[0];
    if (!error) return true;
    close(ends[0]);
    return fail(why, "cannot start another process: %s", strerror(error));
}

static child own_parent;

bool process_become_child(child *parent, failure *why) {
    *parent = (child){getppid(), PARENT_DESCRIPTOR};
    return (tie_to_parent() && fcntl(PARENT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) == 0) ||
           fail_errno(why, "only cllucas itself can start a worker");
}

/* False once the parent has gone. A full channel only means that it has not looked for a while. */
static bool send_heartbeat(void) {
    return send(own_parent.channel, "", 1, MSG_DONTWAIT) >= 0 ||
           (errno != EPIPE && errno != ECONNRESET);
}

static void send_heartbeats(void *unused) {
    (void)unused;
    while (send_heartbeat()) clock_sleep(1);
    stop_request();
}

/* An orphan gets another parent, so the first heartbeat vouches for the id that was read before. */
bool process_become_worker(failure *why) {
    if (!process_become_child(&own_parent, why)) return false;
    if (!send_heartbeat()) return fail(why, "the daemon that started this worker has ended");
    task_abandon(task_start(send_heartbeats, NULL), NULL);
    return true;
}

int process_parent_id(void) { return own_parent.process; }

void process_restart(const char *const *arguments) {
    execv(own_program_file(), (char *const *)arguments);
}

bool child_was_heard(const child *c) {
    char beats[256];
    return recv(c->channel, beats, sizeof beats, MSG_DONTWAIT) > 0;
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
    close(c->channel);
    return true;
}

bool child_send(const child *c, const void *message, size_t size) {
    return disk_write(c->channel, message, size);
}

bool child_receive(const child *c, void *message, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(c->channel, (char *)message + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool children_wait(const child *children, size_t count, size_t *index, failure *why) {
    auto_free struct pollfd *events = allocate(count, sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i] = (struct pollfd){.fd = children[i].channel, .events = POLLIN};
    int ready = 0;
    while ((ready = poll(events, count, -1)) < 0 && errno == EINTR) continue;
    for (*index = 0; *index < count && !events[*index].revents;) ++*index;
    return ready > 0 || fail_errno(why, "cannot wait for a helper");
}

ending child_end(child *c) {
    ending how;
    close(c->channel);
    kill(c->process, SIGKILL);
    collect(c->process, 0, &how);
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
