#include "base/signals.h"
#include "base/clock.h"
#include "base/task.h"
#include "base/windows/api.h"

#include <math.h>

static void (*request_stop)(void);
static HANDLE wake_up;

/* Windows ends the process once it has an answer, so there is none: the process ends itself when
 * its work is saved. */
static _Noreturn void stop_before_the_end(void) {
    request_stop();
    for (;;) Sleep(INFINITE);
}

static BOOL WINAPI on_console_event(DWORD event) {
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) stop_before_the_end();
    request_stop();
    return TRUE;
}

/* WM_CLOSE is what taskkill sends, unless it is told to use force. */
static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    if (message == WM_ENDSESSION && first) stop_before_the_end();
    if (message != WM_CLOSE) return DefWindowProcW(window, message, first, second);
    request_stop();
    return 0;
}

/* A process that uses user32.dll, as graphics drivers do, hears of the end of a session only
 * through a window. Ours is never shown. Where none can be made, there is no session to end. */
static void serve_window(void *is_made) {
    const WNDCLASSW kind = {.lpfnWndProc = on_message,
                            .hInstance = GetModuleHandleW(NULL),
                            .lpszClassName = L"cllucas"};
    if (RegisterClassW(&kind))
        CreateWindowExW(0, kind.lpszClassName, L"cllucas", 0, 0, 0, 0, 0, NULL, NULL,
                        kind.hInstance, NULL);
    SetEvent(is_made);
    for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) DispatchMessageW(&message);
}

bool signals_watch(void (*on_request)(void), failure *why) {
    request_stop = on_request;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* nobody may be there to click */
    wake_up = CreateEventW(NULL, TRUE, FALSE, NULL);
    /* A process that ended while its window was being made could hang. */
    HANDLE has_window = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (has_window) task_abandon(task_start(serve_window, has_window), NULL);
    return (wake_up && has_window && WaitForSingleObject(has_window, INFINITE) == WAIT_OBJECT_0 &&
            SetConsoleCtrlHandler(on_console_event, TRUE)) ||
           failed_call() || fail_errno(why, "cannot watch for Ctrl-C");
}

void signals_end_sleep(void) {
    if (wake_up) SetEvent(wake_up);
}

void signals_sleep(double seconds) {
    const DWORD milliseconds = (DWORD)(seconds * 1000);
    if (WaitForSingleObject(wake_up, milliseconds) == WAIT_FAILED) Sleep(milliseconds);
}

enum { HIGH_RESOLUTION = 2 }; /* a flag that MinGW's headers lack; from Windows 10 of 2018 on */

/* Sleep counts in steps of 16 ms, for which a card would run out of work. */
void clock_sleep(double seconds) {
    if (!(seconds > 0)) return;
    const LARGE_INTEGER delay = {.QuadPart = -llround(seconds * 1e7)};
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (!timer || !SetWaitableTimer(timer, &delay, 0, NULL, NULL, FALSE) ||
        WaitForSingleObject(timer, INFINITE) != WAIT_OBJECT_0)
        Sleep((DWORD)ceil(seconds * 1e3));
    if (timer) CloseHandle(timer);
}
