/* Every file is opened so that others may read, write, rename and remove it meanwhile. */
#include "base/disk.h"

#include "base/windows/api.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <winternl.h>

static const DWORD SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
static const DWORD LARGEST_TRANSFER = 1 << 24;

/* Times count from 1601. */
static const int64_t TICKS_PER_SECOND = 10000000, TICKS_TO_1970 = 116444736000000000;

NTSTATUS NTAPI RtlGetLastNtStatus(void);

/* On some file systems a removed file keeps its name until all have closed it. That passes for a
 * denial of access, except in the kernel's own status. */
static bool failed_on_name(DWORD if_being_removed) {
    const NTSTATUS BEING_REMOVED = (NTSTATUS)0xC0000056;
    const DWORD error = GetLastError();
    return failed_with(error == ERROR_ACCESS_DENIED && RtlGetLastNtStatus() == BEING_REMOVED
                           ? if_being_removed
                           : error);
}

static descriptor open_with(const char *name, DWORD access, DWORD sharing, DWORD creation,
                            DWORD flags) {
    HANDLE file =
        CreateFileW(wide_path_of(name).text, access, sharing, NULL, creation, flags, NULL);
    if (file != INVALID_HANDLE_VALUE) return file;
    failed_on_name(creation == OPEN_EXISTING ? ERROR_FILE_NOT_FOUND : ERROR_DELETE_PENDING);
    return NO_FILE;
}

/* Opens a file or a folder. */
static descriptor open_existing(const char *name, DWORD access) {
    return open_with(name, access, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/* Closes a file that nothing was written to, if it is open, and passes on `outcome`. */
static bool closing(descriptor file, bool outcome) {
    if (file != NO_FILE) CloseHandle(file);
    return outcome;
}

static bool can_open(const char *name, DWORD access) {
    descriptor file = open_existing(name, access);
    return closing(file, file != NO_FILE);
}

descriptor disk_open(const char *name, open_mode mode) {
    static const DWORD CREATION[] = {[OPEN_TO_READ] = OPEN_EXISTING,
                                     [OPEN_TO_UPDATE] = OPEN_EXISTING,
                                     [OPEN_OR_CREATE] = OPEN_ALWAYS,
                                     [OPEN_NEW] = CREATE_NEW,
                                     [OPEN_TO_APPEND] = OPEN_ALWAYS};
    const bool follows = mode != OPEN_TO_UPDATE && mode != OPEN_OR_CREATE;
    return open_with(name, GENERIC_READ | (mode == OPEN_TO_READ ? 0 : GENERIC_WRITE), SHARE_ALL,
                     CREATION[mode], follows ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
}

bool disk_close(descriptor file) { return CloseHandle(file) || failed_call(); }

/* FAT and exFAT, which have no permissions, number a file by the place of its name. */
bool disk_open_facts(descriptor file, file_facts *facts) {
    BY_HANDLE_FILE_INFORMATION about;
    FILE_BASIC_INFO times;
    DWORD features = 0;
    if (!GetFileInformationByHandle(file, &about) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return failed_call();
    const bool has_permissions =
        GetVolumeInformationByHandleW(file, NULL, 0, NULL, NULL, &features, NULL, 0) &&
        features & FILE_PERSISTENT_ACLS;
    const bool is_folder = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    const int64_t written = times.LastWriteTime.QuadPart - TICKS_TO_1970;
    *facts = (file_facts){.is_file = !is_folder,
                          .is_folder = is_folder,
                          .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                          .volume = about.dwVolumeSerialNumber,
                          .number = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
                          .number_is_lasting = has_permissions,
                          .written_seconds = written / TICKS_PER_SECOND,
                          .written_nanoseconds = (uint32_t)(written % TICKS_PER_SECOND * 100)};
    return true;
}

bool disk_facts(const char *name, file_facts *facts) {
    descriptor file = open_existing(name, FILE_READ_ATTRIBUTES);
    return file != NO_FILE && closing(file, disk_open_facts(file, facts));
}

/* A cloud drive's placeholders are reparse points too, but do not stand for another name. */
static bool is_link(const char *name) {
    WIN32_FIND_DATAW about;
    HANDLE search = FindFirstFileW(wide_path_of(name).text, &about);
    if (search == INVALID_HANDLE_VALUE) return false;
    FindClose(search);
    return about.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(about.dwReserved0);
}

bool disk_link_facts(const char *name, file_facts *facts) {
    *facts = (file_facts){0};
    return is_link(name) || disk_facts(name, facts);
}

static OVERLAPPED at_offset(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

bool disk_read(descriptor file, uint64_t offset, void *data, size_t size, size_t *count) {
    OVERLAPPED place = at_offset(offset);
    DWORD got = 0;
    const bool is_read = ReadFile(file, data, (DWORD)min(size, LARGEST_TRANSFER), &got, &place) ||
                         GetLastError() == ERROR_HANDLE_EOF || failed_call();
    *count = got;
    return is_read;
}

bool disk_write(descriptor file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        OVERLAPPED the_end = at_offset(UINT64_MAX);
        DWORD count = 0;
        if (!WriteFile(file, (const char *)data + done, (DWORD)min(size - done, LARGEST_TRANSFER),
                       &count, &the_end))
            return failed_call();
        done += count;
    }
    return true;
}

bool disk_truncate(descriptor file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    return SetFileInformationByHandle(file, FileEndOfFileInfo, &end, sizeof end) || failed_call();
}

bool disk_sync(descriptor file) { return FlushFileBuffers(file) || failed_call(); }

/* A file gets its permissions from its folder. */
bool disk_copy_permissions(descriptor file, const char *model) {
    (void)file, (void)model;
    return true;
}

/* A lock keeps readers out too, so it is on bytes far past the end. The owner has two. Those who
 * only ask lock the second for a moment, and so never turn away one who wants the first. */
static const uint64_t OWNER_BYTE = UINT64_C(1) << 40, ASKING_BYTE = (UINT64_C(1) << 40) + 1;

static bool lock_byte(descriptor file, uint64_t offset, DWORD flags) {
    OVERLAPPED place = at_offset(offset);
    return LockFileEx(file, flags, 0, 1, 0, &place) || failed_call();
}

hold_outcome disk_hold(descriptor file) {
    if (!lock_byte(file, OWNER_BYTE, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY))
        return errno == HELD_OPEN ? HOLD_BUSY : HOLD_FAILED;
    return lock_byte(file, ASKING_BYTE, LOCKFILE_EXCLUSIVE_LOCK) ? HOLD_TAKEN : HOLD_FAILED;
}

bool disk_is_held(descriptor file) {
    OVERLAPPED place = at_offset(ASKING_BYTE);
    if (!lock_byte(file, ASKING_BYTE, LOCKFILE_FAIL_IMMEDIATELY)) return errno == HELD_OPEN;
    UnlockFileEx(file, 0, 1, 0, &place); /* or else closing does it */
    return false;
}

bool disk_append_unsynced(const char *name, const char *text) {
    descriptor file = open_with(name, FILE_APPEND_DATA, SHARE_ALL, OPEN_ALWAYS, 0);
    return file != NO_FILE &&
           closing(file,
                   WriteFile(file, text, (DWORD)strlen(text), &(DWORD){0}, NULL) || failed_call());
}

bool disk_may_update(const char *file) {
    return can_open(file, GENERIC_READ | GENERIC_WRITE) || errno == HELD_OPEN;
}

static bool move_with(DWORD flags, const char *from, const char *to) {
    return MoveFileExW(wide_path_of(from).text, wide_path_of(to).text,
                       flags | MOVEFILE_WRITE_THROUGH) ||
           failed_on_name(ERROR_DELETE_PENDING);
}

static bool may_replace(const char *file) {
    const DWORD attributes = GetFileAttributesW(wide_path_of(file).text);
    return !(attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) &&
           (can_open(file, DELETE) || errno == HELD_OPEN);
}

/* If the old file is open, Windows reports only a denial of access. So a denial with no other
 * reason is taken to mean that. */
bool disk_rename(const char *from, const char *to) {
    if (move_with(MOVEFILE_REPLACE_EXISTING, from, to)) return true;
    return errno == EACCES &&
           failed_with(may_replace(from) && may_replace(to) ? ERROR_SHARING_VIOLATION
                                                            : ERROR_ACCESS_DENIED);
}

bool disk_rename_to_new(const char *from, const char *to) { return move_with(0, from, to); }

bool disk_remove(const char *file) {
    if (DeleteFileW(wide_path_of(file).text)) return true;
    failed_on_name(ERROR_FILE_NOT_FOUND);
    return errno == EACCES && is_link(file) && disk_remove_folder(file);
}

/* The old file gets a second name, and so outlives its replacement. Once that is in place, the
 * exchange has done what matters, whether or not the old file can take the name `from`. */
bool disk_exchange(const char *from, const char *to) {
    char second[LONGEST_PATH + sizeof ".link"];
    snprintf(second, sizeof second, "%s.link", to);
    if (!disk_remove(second) && errno != ENOENT) return false;
    if (!CreateHardLinkW(wide_path_of(second).text, wide_path_of(to).text, NULL)) {
        failed_call();
        return errno != ENOENT && errno != HELD_OPEN && failed_with(ERROR_NOT_SUPPORTED);
    }
    const bool is_replaced = disk_rename(from, to);
    const int cause = errno;
    if (!is_replaced || !disk_rename_to_new(second, from)) disk_remove(second);
    errno = cause;
    return is_replaced;
}

/* A reader that will not share with writers is refused if there is one. */
writer_state disk_ask_for_writer(const char *file) {
    descriptor opened =
        open_with(file, FILE_READ_DATA, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, 0);
    return closing(opened, opened == NO_FILE && errno == HELD_OPEN) ? WRITER : NO_WRITER;
}

bool disk_follow_links(const char *name, char *target) {
    wide_path found;
    descriptor file = is_link(name) ? open_existing(name, 0) : NO_FILE;
    const DWORD size =
        file == NO_FILE ? 0 : GetFinalPathNameByHandleW(file, found.text, LONGEST_PATH, 0);
    return closing(file, size > 0 && size < LONGEST_PATH &&
                             narrow_text(found.text, target, LONGEST_PATH));
}

bool disk_is_absolute(const char *name) {
    return strspn(name, FOLDER_SEPARATORS) > 0 ||
           (isalpha((unsigned char)name[0]) && name[1] == ':');
}

bool disk_current_folder(char *folder) {
    wide_path found;
    const DWORD size = GetCurrentDirectoryW(LONGEST_PATH, found.text);
    if (size >= LONGEST_PATH) return failed_with(ERROR_FILENAME_EXCED_RANGE);
    return size > 0 ? narrow_text(found.text, folder, LONGEST_PATH) : failed_call();
}

bool disk_create_folder(const char *folder) {
    return CreateDirectoryW(wide_path_of(folder).text, NULL) ||
           failed_on_name(ERROR_DELETE_PENDING);
}

bool disk_remove_folder(const char *folder) {
    return RemoveDirectoryW(wide_path_of(folder).text) || failed_on_name(ERROR_FILE_NOT_FOUND);
}

bool disk_enter_folder(const char *folder) {
    return SetCurrentDirectoryW(wide_path_of(folder).text) || failed_call();
}

bool disk_may_write_in(const char *folder) {
    file_facts about = {0};
    return disk_facts(folder, &about) && (about.is_folder || failed_with(ERROR_DIRECTORY)) &&
           (can_open(folder, FILE_ADD_FILE) || errno == HELD_OPEN);
}

/* Not every file system lets a folder be flushed. Renames are written through in any case. */
bool disk_sync_folder(const char *folder) {
    descriptor opened = open_existing(folder, FILE_ADD_FILE);
    if (opened != NO_FILE && closing(opened, disk_sync(opened))) return true;
    const bool is_unsupported =
        errno == EACCES || errno == HELD_OPEN || GetLastError() == ERROR_INVALID_PARAMETER;
    return is_unsupported && failed_with(ERROR_NOT_SUPPORTED);
}

bool disk_list(const char *folder, void (*take)(void *context, const char *name), void *context) {
    char pattern[LONGEST_PATH + sizeof "/*"], name[3 * MAX_PATH];
    WIN32_FIND_DATAW entry;
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    HANDLE search = FindFirstFileW(wide_path_of(pattern).text, &entry);
    if (search == INVALID_HANDLE_VALUE) return failed_on_name(ERROR_PATH_NOT_FOUND);
    do {
        if (narrow_text(entry.cFileName, name, sizeof name)) take(context, name);
    } while (FindNextFileW(search, &entry));
    const DWORD error = GetLastError();
    FindClose(search);
    return error == ERROR_NO_MORE_FILES || failed_with(error);
}

bool disk_find_space(const char *folder, disk_space *space) {
    wide_path root;
    ULARGE_INTEGER available;
    DWORD sectors = 0, sector_bytes = 0, ignored = 0;
    if (!GetDiskFreeSpaceExW(wide_path_of(folder).text, &available, NULL, NULL) ||
        !GetVolumePathNameW(wide_path_of(folder).text, root.text, LONGEST_PATH) ||
        !GetDiskFreeSpaceW(root.text, &sectors, &sector_bytes, &ignored, &ignored))
        return failed_call();
    *space = (disk_space){available.QuadPart, max((uint64_t)sectors * sector_bytes, 1)};
    return true;
}
