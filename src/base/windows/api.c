#include "base/windows/api.h"

#include "base/disk.h"

#include <errno.h>
#include <string.h>

wide_path wide_path_of(const char *name) {
    wide_path wide;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name, -1, wide.text, LONGEST_PATH))
        return (wide_path){L"|"};
    for (wchar_t *slash = wide.text; (slash = wcschr(slash, '/'));) *slash = '\\';
    return wide;
}

bool narrow_text(const wchar_t *text, char *narrow, size_t room) {
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)room, NULL, NULL) > 0 ||
           failed_call();
}

/* The errno for each error of Windows that our code tells apart. */
static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_NOT_SAME_DEVICE: return EXDEV;
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED: return EINVAL;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_DELETE_PENDING: return HELD_OPEN;
    default: return EIO;
    }
}

static _Thread_local DWORD last_error;

bool failed_with(DWORD error) {
    last_error = error;
    errno = errno_of(error);
    return false;
}

bool failed_call(void) { return failed_with(GetLastError()); }

const char *disk_error_text(int code) {
    static _Thread_local char text[1024];
    wchar_t words[256];
    const DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    if (code == HELD_OPEN) return "another program holds it open";
    if (code != errno_of(last_error) ||
        !FormatMessageW(flags, NULL, last_error, 0, words, ARRAYSIZE(words), NULL) ||
        !narrow_text(words, text, sizeof text))
        return strerror(code);
    for (size_t size = strlen(text); size > 0 && strchr(". ", text[size - 1]);) text[--size] = '\0';
    return text;
}
