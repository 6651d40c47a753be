#include "base/host.h"

#include "base/memory.h"
#include "base/windows/api.h"

#include <bcrypt.h>
#include <shellapi.h>
#include <stdlib.h>
#include <tlhelp32.h>

label host_name(void) {
    label name;
    wchar_t wide[sizeof name.text];
    return GetComputerNameExW(ComputerNameDnsHostname, wide, &(DWORD){COUNT_OF(wide)}) &&
                   narrow_text(wide, name.text, sizeof name.text)
               ? name
               : label_of("unknown");
}

int host_process_id(void) { return (int)GetCurrentProcessId(); }

bool host_has_process(int id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    if (!process) return GetLastError() == ERROR_ACCESS_DENIED;
    const bool is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return is_running;
}

bool host_list_programs(listing *names, failure *why) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (snapshot == INVALID_HANDLE_VALUE)
        return fail(why, "cannot list the running programs (error %lu)", GetLastError());
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL found = Process32FirstW(snapshot, &entry); found;
         found = Process32NextW(snapshot, &entry)) {
        path name;
        if (narrow_text(entry.szExeFile, name.text, sizeof name.text))
            listing_add(names, name.text);
    }
    CloseHandle(snapshot);
    return true;
}

uint64_t host_random(void) {
    uint64_t bits = 0;
    if (BCryptGenRandom(NULL, (UCHAR *)&bits, sizeof bits, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0) {
        fputs("cllucas: cannot get random numbers\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return bits;
}

unsigned host_processors(void) {
    DWORD_PTR allowed = 0, all = 0;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed
               ? (unsigned)__builtin_popcountll(allowed)
               : 1;
}

uint64_t host_memory(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

/* Loads a library from beside the program or from Windows's own folder, but never from the working
 * folder. */
static HMODULE load_library(const char *name) {
    return name ? LoadLibraryExW(wide_path_of(name).text, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
                : NULL;
}

/* The program is linked so that it looks for OpenCL.dll only at the first call. */
bool host_has_opencl(void) { return load_library("OpenCL.dll") != NULL; }

host_function *host_library_function(const char *library, const char *name) {
    HMODULE loaded = load_library(library);
    return loaded ? (host_function *)GetProcAddress(loaded, name) : NULL;
}

bool host_cache_folder(path *folder, failure *why) {
    const wchar_t *local = _wgetenv(L"LOCALAPPDATA");
    path parent;
    if (!local || !narrow_text(local, parent.text, sizeof parent.text))
        return fail(why, "LOCALAPPDATA is not set");
    *folder = path_of("%s\\cllucas", parent.text);
    return folder_create(folder->text, why);
}

char **host_arguments(int *argc, char **argv) {
    int count = 0;
    wchar_t **wide = must_have(CommandLineToArgvW(GetCommandLineW(), &count));
    argv = allocate((size_t)count + 1, sizeof *argv);
    for (int i = 0; i < count; i++) {
        const size_t room = 3 * wcslen(wide[i]) + 1;
        argv[i] = allocate(room, 1);
        narrow_text(wide[i], argv[i], room);
    }
    LocalFree(wide);
    *argc = count;
    return argv;
}

/* The screen may still go dark. */
void host_keep_awake(bool is_working) {
    SetThreadExecutionState(ES_CONTINUOUS | (is_working ? ES_SYSTEM_REQUIRED : 0));
}
