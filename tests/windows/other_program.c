/* Plays the other programs on a Windows machine, as its arguments say.
 *
 * hold FILE SHARING [TEXT]: keeps the file open until standard input ends, sharing only what the
 * letters r, w and d allow. With TEXT it is a writer, and appends that at the end.
 *
 * window MESSAGE: sends that message to every cllucas, as taskkill or logging off does.
 *
 * console SECONDS LINE: runs the command line in a console of its own, as a double click does. Then
 * it copies the screen to the file `screen`, with whether a click would select, and presses Enter,
 * and if need be Ctrl-C.
 *
 * running ID: prints yes or no, for the process with that number.
 *
 * Any other arguments are appended to the file `calls`, each on a line. */
#include "base/windows/api.h"

#include <stdlib.h>
#include <string.h>

static void print_line(FILE *to, const wchar_t *text) {
    char line[LONGEST_PATH];
    if (narrow_text(text, line, sizeof line)) fprintf(to, "%s\n", line);
    fflush(to);
}

static int hold(const wchar_t *name, const wchar_t *letters, const wchar_t *text) {
    const DWORD sharing = (wcschr(letters, 'r') ? FILE_SHARE_READ : 0) |
                          (wcschr(letters, 'w') ? FILE_SHARE_WRITE : 0) |
                          (wcschr(letters, 'd') ? FILE_SHARE_DELETE : 0);
    HANDLE file = CreateFileW(name, text ? FILE_APPEND_DATA : GENERIC_READ, sharing, NULL,
                              OPEN_ALWAYS, 0, NULL);
    char added[256];
    if (file == INVALID_HANDLE_VALUE) return 1;
    GetDesktopWindow(); /* which has Wine start its explorer, and keep it */
    print_line(stdout, L"held");
    while (getchar() != EOF) continue;
    return text && !(narrow_text(text, added, sizeof added) &&
                     WriteFile(file, added, (DWORD)strlen(added), &(DWORD){0}, NULL));
}

static int tell_windows(UINT message) {
    int told = 0;
    for (HWND window = NULL; (window = FindWindowExW(NULL, window, L"cllucas", NULL)); told++)
        SendNotifyMessageW(window, message, TRUE, 0);
    return told == 0;
}

static int watch_console(DWORD seconds, wchar_t *line) {
    PROCESS_INFORMATION made;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, CREATE_NEW_CONSOLE, NULL, NULL,
                        &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &made))
        return 1;
    const bool stays = WaitForSingleObject(made.hProcess, 1000 * seconds) == WAIT_TIMEOUT;
    FreeConsole();
    if (!stays || !AttachConsole(made.dwProcessId)) return 2;
    HANDLE output =
        CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, 3, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE input =
        CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE, 3, NULL, OPEN_EXISTING, 0, NULL);
    FILE *copy = fopen("screen", "wb");
    if (!copy || !GetConsoleScreenBufferInfo(output, &screen)) return 3;
    for (SHORT row = 0; row <= screen.dwCursorPosition.Y; row++) {
        wchar_t text[512] = L"";
        ReadConsoleOutputCharacterW(output, text, (DWORD)screen.dwSize.X, (COORD){0, row},
                                    &(DWORD){0});
        print_line(copy, text);
    }
    DWORD mode = 0;
    if (GetConsoleMode(input, &mode))
        print_line(copy, mode & ENABLE_QUICK_EDIT_MODE ? L"clicks select" : L"clicks are ignored");
    fclose(copy);
    const INPUT_RECORD enter = {KEY_EVENT, {.KeyEvent = {TRUE, 1, VK_RETURN, 0, {'\r'}, 0}}};
    WriteConsoleInputW(input, &enter, 1, &(DWORD){0});
    if (WaitForSingleObject(made.hProcess, 1000) == WAIT_OBJECT_0) return 0;
    SetConsoleCtrlHandler(NULL, TRUE);
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    if (WaitForSingleObject(made.hProcess, 10000) == WAIT_OBJECT_0) return 0;
    TerminateProcess(made.hProcess, 1);
    return 4;
}

static int print_whether_running(DWORD id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process && GetLastError() != ERROR_INVALID_PARAMETER) return 1;
    print_line(stdout, process && WaitForSingleObject(process, 0) == WAIT_TIMEOUT ? L"yes" : L"no");
    return 0;
}

int wmain(int argc, wchar_t **argv) {
    if (wcscmp(argv[1], L"hold") == 0) return hold(argv[2], argv[3], argv[4]);
    if (wcscmp(argv[1], L"window") == 0) return tell_windows(wcstoul(argv[2], NULL, 0));
    if (wcscmp(argv[1], L"console") == 0) return watch_console(wcstoul(argv[2], NULL, 0), argv[3]);
    if (wcscmp(argv[1], L"running") == 0) return print_whether_running(wcstoul(argv[2], NULL, 0));
    FILE *calls = fopen("calls", "ab");
    for (int i = 1; calls && i < argc; i++) print_line(calls, argv[i]);
    return !calls || fclose(calls) != 0;
}
