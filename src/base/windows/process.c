#include "base/process.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/task.h"
#include "base/windows/spawn.h"

#include <stdlib.h>

/* As a shell shows SIGKILL. The statuses of crashes are greater still. */
enum { KILLED_STATUS = 137 };

enum { LOOKS_PER_SECOND = 10 };

static bool send_bytes(HANDLE pipe, const void *message, size_t size) {
    DWORD count = 0;
    return WriteFile(pipe, message, (DWORD)size, &count, NULL) && count == size;
}

/* Whether the other side has sent something, or has gone, which a read then shows. */
static bool has_spoken(HANDLE pipe) {
    DWORD waiting = 0;
    return !PeekNamedPipe(pipe, NULL, 0, NULL, &waiting, NULL) || waiting > 0;
}

bool child_start(child *c, const char *const *arguments, failure *why) {
    c->process = spawn_self(arguments, &c->channel);
    return c->process || fail_errno(why, "cannot start another process");
}

static HANDLE to_parent;
static ULONG parent_id;

bool process_become_child(child *parent, failure *why) {
    to_parent = GetStdHandle(STD_INPUT_HANDLE);
    *parent = (child){.channel = to_parent};
    return (GetNamedPipeServerProcessId(to_parent, &parent_id) &&
            SetHandleInformation(to_parent, HANDLE_FLAG_INHERIT, 0)) ||
           fail(why, "only cllucas itself can start a worker");
}

/* All that a parent ever says is to stop. */
static void send_heartbeats(void *unused) {
    (void)unused;
    for (unsigned looks = 0; looks % LOOKS_PER_SECOND != 0 || send_bytes(to_parent, "", 1);
         looks++) {
        char request = 0;
        if (has_spoken(to_parent) && ReadFile(to_parent, &request, 1, &(DWORD){0}, NULL))
            stop_request();
        clock_sleep(1.0 / LOOKS_PER_SECOND);
    }
    stop_request();
}

bool process_become_worker(failure *why) {
    if (!process_become_child(&(child){0}, why)) return false;
    task_abandon(task_start(send_heartbeats, NULL), NULL);
    return true;
}

/* A new file gets its folder's permissions, whoever makes it. */
bool process_become_folder_owner(failure *why) {
    (void)why;
    return true;
}

int process_parent_id(void) { return (int)parent_id; }

void process_restart(const char *const *arguments) { (void)arguments; }

bool child_was_heard(const child *c) {
    char beats[256];
    return has_spoken(c->channel) && ReadFile(c->channel, beats, sizeof beats, &(DWORD){0}, NULL);
}

/* These fail only if the child has ended already. */
void child_ask_to_stop(const child *c) { send_bytes(c->channel, "", 1); }
void child_kill(const child *c) { TerminateProcess(c->process, KILLED_STATUS); }

/* Closes the handle if the process has ended. */
static bool collect(HANDLE process, DWORD milliseconds, ending *how) {
    DWORD status = 0;
    if (WaitForSingleObject(process, milliseconds) == WAIT_TIMEOUT) return false;
    if (!GetExitCodeProcess(process, &status)) {
        *how = (ending){-1, label_of("was lost")};
    } else if (status < KILLED_STATUS) {
        *how = (ending){(int)status, label_of("exited with status %lu", status)};
    } else {
        *how = (ending){-1, label_of("crashed or was killed (status 0x%lx)", status)};
    }
    CloseHandle(process);
    return true;
}

bool child_has_ended(child *c, ending *how) {
    if (!collect(c->process, 0, how)) return false;
    CloseHandle(c->channel);
    return true;
}

bool child_send(const child *c, const void *message, size_t size) {
    return send_bytes(c->channel, message, size);
}

bool child_receive(const child *c, void *message, size_t size) {
    DWORD count = 0;
    for (size_t done = 0; done < size; done += count) {
        if (!ReadFile(c->channel, (char *)message + done, (DWORD)(size - done), &count, NULL))
            return false;
    }
    return true;
}

bool children_wait(const child *children, size_t count, size_t *index, failure *why) {
    (void)why;
    for (;; clock_sleep(0.005)) {
        for (*index = 0; *index < count; ++*index) {
            if (has_spoken(children[*index].channel)) return true;
        }
    }
}

ending child_end(child *c) {
    ending how;
    CloseHandle(c->channel);
    TerminateProcess(c->process, KILLED_STATUS);
    collect(c->process, INFINITE, &how);
    return how;
}

static bool find_program(const char *name, wide_path *file) {
    const DWORD size =
        SearchPathW(NULL, wide_path_of(name).text, L".exe", LONGEST_PATH, file->text, NULL);
    return (size > 0 && size < LONGEST_PATH) || failed_with(ERROR_FILE_NOT_FOUND);
}

static bool has_extension(const wide_path *file, const wchar_t *extension) {
    const wchar_t *dot = wcsrchr(file->text, '.');
    return dot && _wcsicmp(dot, extension) == 0;
}

/* After -File, PowerShell takes each argument as text. */
static HANDLE spawn_script(const wide_path *script, const char *const *arguments) {
    static const char *const START[] = {"powershell", "-NoProfile", "-ExecutionPolicy", "Bypass",
                                        "-File"};
    wide_path shell;
    char name[LONGEST_PATH];
    if (!narrow_text(script->text, name, sizeof name) || !find_program(START[0], &shell))
        return NULL;
    size_t count = 0;
    while (arguments[count]) count++;
    auto_free const char **all = allocate(COUNT_OF(START) + count + 1, sizeof *all);
    for (size_t i = 0; i < COUNT_OF(START) + count; i++)
        all[i] = i < COUNT_OF(START)    ? START[i]
                 : i == COUNT_OF(START) ? name
                                        : arguments[i - COUNT_OF(START)];
    return spawn_program(shell.text, all);
}

/* A batch file would be given to cmd.exe, which obeys what it finds in the arguments. */
bool process_run(const char *const *arguments, double patience, failure *why) {
    wide_path file;
    if (!find_program(arguments[0], &file)) return fail_errno(why, "cannot run %s", arguments[0]);
    const bool is_script = has_extension(&file, L".ps1");
    if (!is_script && !has_extension(&file, L".exe"))
        return fail(why, "cannot run %s: only .exe and .ps1 files take their arguments safely",
                    arguments[0]);
    HANDLE process =
        is_script ? spawn_script(&file, arguments) : spawn_program(file.text, arguments);
    if (!process) return fail_errno(why, "cannot run %s", arguments[0]);
    ending how;
    if (collect(process, (DWORD)(patience * 1000), &how))
        return how.status == 0 || fail(why, "%s %s", arguments[0], how.text.text);
    CloseHandle(process);
    return true;
}
