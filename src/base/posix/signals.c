#include "base/signals.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static sigset_t stop_signals;
static void (*request_stop)(void);
static int wake_up[2] = {-1, -1}; /* a pipe, readable once sleep has ended */

static void *watch(void *unused) {
    for (;;) {
        if (sigwait(&stop_signals, &(int){0}) == 0) request_stop();
    }
    return unused;
}

/* The signals are blocked and waited for, since some OpenCL compilers install handlers of their
 * own, which then never run. */
bool signals_watch(void (*on_request)(void), failure *why) {
    request_stop = on_request;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGUSR1);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) != 0) return fail_errno(why, "cannot watch for signals");
    if (hangup.sa_handler != SIG_IGN) sigaddset(&stop_signals, SIGHUP); /* respect nohup */

    /* A closed pipe or a file size limit should fail the write, not end the process. */
    sigset_t blocked = stop_signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);

    pthread_t thread;
    if (pipe2(wake_up, O_CLOEXEC | O_NONBLOCK) != 0 ||
        (errno = pthread_sigmask(SIG_BLOCK, &blocked, NULL)) != 0 ||
        (errno = pthread_create(&thread, NULL, watch, NULL)) != 0 ||
        (errno = pthread_detach(thread)) != 0)
        return fail_errno(why, "cannot watch for signals");
    return true;
}

void signals_end_sleep(void) {
    if (wake_up[1] >= 0 && write(wake_up[1], "", 1) < 0 && errno != EAGAIN) abort();
}

void signals_sleep(double seconds) {
    poll(&(struct pollfd){.fd = wake_up[0], .events = POLLIN}, 1, (int)(seconds * 1000));
}

void clock_sleep(double seconds) {
    if (!(seconds > 0)) return;
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}
