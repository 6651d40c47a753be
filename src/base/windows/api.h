/* What all calls to Windows need: its text is UTF-16, and its errors are not errno's. */
#pragma once

#include "platform.h"

#include <stdbool.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct {
    wchar_t text[LONGEST_PATH + 1];
} wide_path;

/* A name that is too long, or not UTF-8, becomes one that every call refuses. */
wide_path wide_path_of(const char *name);

/* Writes at most `room` bytes, with the NUL. Returns false if that is too few. */
bool narrow_text(const wchar_t *text, char *narrow, size_t room);

/* Both set errno, and return false. disk_error_text then gives Windows's own words. */
bool failed_with(DWORD error);
bool failed_call(void);
