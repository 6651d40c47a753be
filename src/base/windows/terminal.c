#include "base/terminal.h"

#include "base/memory.h"
#include "base/windows/api.h"

#include <stdlib.h>
#include <string.h>

static HANDLE handle_of(stream which) {
    return GetStdHandle(which == STANDARD_OUTPUT ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

static bool is_console(HANDLE handle) { return GetConsoleMode(handle, &(DWORD){0}); }

/* A console takes UTF-16, whatever its code page. Files and pipes get the same bytes as on Linux.
 */
bool terminal_write(stream to, const char *text) {
    HANDLE handle = handle_of(to);
    const size_t size = strlen(text);
    if (size == 0) return true;
    if (!is_console(handle))
        return WriteFile(handle, text, (DWORD)size, &(DWORD){0}, NULL) || failed_call();
    auto_free wchar_t *wide = malloc(size * sizeof *wide);
    if (!wide) return failed_with(ERROR_NOT_ENOUGH_MEMORY);
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, (int)size, wide, (int)size);
    return WriteConsoleW(handle, wide, (DWORD)count, &(DWORD){0}, NULL) || failed_call();
}

bool terminal_is_there(void) { return is_console(handle_of(STANDARD_OUTPUT)); }

int terminal_width(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(handle_of(STANDARD_OUTPUT), &screen)) return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void terminal_clear_line(void) {
    HANDLE handle = handle_of(STANDARD_OUTPUT);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(handle, &screen)) return;
    const COORD start = {0, screen.dwCursorPosition.Y};
    FillConsoleOutputCharacterW(handle, L' ', (DWORD)screen.dwSize.X, start, &(DWORD){0});
    SetConsoleCursorPosition(handle, start);
}

/* A console that a shell had opened would have that shell attached to it too. */
bool terminal_is_own_window(void) {
    DWORD processes[2];
    return terminal_is_there() && is_console(GetStdHandle(STD_INPUT_HANDLE)) &&
           GetConsoleProcessList(processes, ARRAYSIZE(processes)) == 1;
}

/* Turns the console's quick edit on or off, and returns whether that changed anything. Standard
 * input may be redirected, so the console is opened by its name. */
static bool set_quick_edit(bool is_on) {
    HANDLE input = CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE,
                               FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (input == INVALID_HANDLE_VALUE) return false;
    DWORD mode = 0;
    const bool has_changed =
        GetConsoleMode(input, &mode) && ((mode & ENABLE_QUICK_EDIT_MODE) != 0) != is_on &&
        SetConsoleMode(input, (mode ^ ENABLE_QUICK_EDIT_MODE) | ENABLE_EXTENDED_FLAGS);
    CloseHandle(input);
    return has_changed;
}

static bool had_quick_edit;

void terminal_ignore_clicks(void) { had_quick_edit = set_quick_edit(false); }

void terminal_restore(void) {
    if (had_quick_edit) set_quick_edit(true);
}
