#include "base/windows/spawn.h"

#include "base/host.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_BYTES = 1 << 16 };

/* A program splits its own command line. Backslashes count double before a quote, and only there.
 */
static void add_quoted(text_builder *line, const char *argument) {
    text_add(line, "\"");
    for (const char *c = argument; *c; c++) {
        const char after_backslashes = c[strspn(c, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0') text_add(line, "\\");
        text_add(line, "%c", *c);
    }
    text_add(line, "\"");
}

/* The caller frees it. */
static wchar_t *command_line(const char *const *arguments) {
    text_builder line = {0};
    for (size_t i = 0; arguments[i]; i++) {
        if (i > 0) text_add(&line, " ");
        add_quoted(&line, arguments[i]);
    }
    auto_free char *text = text_end(&line);
    wchar_t *wide = allocate(line.size + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)line.size + 1);
    return wide;
}

/* The new process runs only once it is in `job`, if there is one. */
static HANDLE spawn(const wchar_t *file, const char *const *arguments, HANDLE input, HANDLE output,
                    HANDLE job) {
    STARTUPINFOW streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = input,
                            .hStdOutput = output,
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION made;
    auto_free wchar_t *line = command_line(arguments);
    if (!CreateProcessW(file, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &streams,
                        &made)) {
        failed_call();
        return NULL;
    }
    const bool is_running = ((!job || AssignProcessToJobObject(job, made.hProcess)) &&
                             ResumeThread(made.hThread) != (DWORD)-1) ||
                            failed_call();
    CloseHandle(made.hThread);
    if (is_running) return made.hProcess;
    TerminateProcess(made.hProcess, EXIT_FAILURE);
    CloseHandle(made.hProcess);
    return NULL;
}

HANDLE spawn_program(const wchar_t *file, const char *const *arguments) {
    return spawn(file, arguments, NULL, GetStdHandle(STD_ERROR_HANDLE), NULL);
}

/* A job object, whose processes Windows ends when we end. What they start in turn, such as a notify
 * program, is not in it. */
static HANDLE job_of_copies(void) {
    static HANDLE job;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    if (!job) job = CreateJobObjectW(NULL, NULL);
    return job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits,
                                          sizeof limits)
               ? job
               : NULL;
}

HANDLE spawn_self(const char *const *arguments, HANDLE *channel) {
    wide_path program;
    const wide_path name =
        wide_path_of(label_of("//./pipe/cllucas-%016" PRIx64, host_random()).text);
    HANDLE job = job_of_copies();
    if (!job || !GetModuleFileNameW(NULL, program.text, LONGEST_PATH) ||
        (*channel = CreateNamedPipeW(name.text, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                     PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0,
                                     NULL)) == INVALID_HANDLE_VALUE) {
        failed_call();
        return NULL;
    }
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE theirs =
        CreateFileW(name.text, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
    HANDLE process = NULL;
    if (theirs == INVALID_HANDLE_VALUE) {
        failed_call();
    } else {
        process = spawn(program.text, arguments, theirs, GetStdHandle(STD_OUTPUT_HANDLE), job);
        CloseHandle(theirs);
    }
    if (!process) CloseHandle(*channel);
    return process;
}
