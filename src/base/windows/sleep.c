#include "base/clock.h"

#include "base/windows/api.h"

#include <math.h>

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
