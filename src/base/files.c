#include "base/files.h"

#include "base/held_files.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

enum { MOST_DRAFTS = 4096 };

bool file_exists(const char *name) { return disk_facts(name, &(file_facts){0}); }

bool file_is_missing(const char *name) { return !file_exists(name) && errno == ENOENT; }

uint64_t file_version(const char *file) {
    file_facts about;
    if (!disk_facts(file, &about)) return 0;
    const uint64_t facts[] = {(uint64_t)about.written_seconds, about.written_nanoseconds,
                              about.number_is_lasting ? about.number : 0, about.size};
    uint64_t version = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        version = (version + facts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return version | 1;
}

double file_time(const char *file) {
    file_facts about;
    if (!disk_facts(file, &about)) return 0;
    return (double)about.written_seconds + about.written_nanoseconds * 1e-9;
}

bool file_size(const char *file, uint64_t *size, failure *why) {
    file_facts about;
    if (!disk_facts(file, &about)) return fail_errno(why, "cannot read %s", file);
    if (!about.is_file) return fail_input(why, "%s is not a regular file", file);
    *size = about.size;
    return true;
}

bool file_has_name(descriptor file, const char *name) {
    file_facts opened, named;
    return disk_open_facts(file, &opened) && disk_facts(name, &named) &&
           opened.volume == named.volume && opened.number == named.number;
}

bool file_read_part(const char *file, uint64_t offset, size_t size, bytes *contents, failure *why) {
    *contents = (bytes){0};
    const descriptor opened = open_when_free(file, OPEN_TO_READ);
    if (opened == NO_FILE) return fail_errno(why, "cannot read %s", file);
    *contents = (bytes){allocate(size + 1, 1), 0};
    bool is_read = true;
    for (size_t count = 1; is_read && contents->size < size && count > 0; contents->size += count)
        is_read = disk_read(opened, offset + contents->size, contents->data + contents->size,
                            size - contents->size, &count) ||
                  fail_errno(why, "cannot read %s", file);
    disk_close(opened);
    if (!is_read) bytes_free(contents);
    return is_read;
}

bool file_read(const char *file, size_t limit, bytes *contents, failure *why) {
    *contents = (bytes){0};
    uint64_t size = 0;
    if (!file_size(file, &size, why)) return false;
    /* Asking for more than there was shows whether the file was replaced by a longer one. */
    for (; size <= limit; size = 2 * size + 1) {
        if (!file_read_part(file, 0, size + 1, contents, why)) return false;
        if (contents->size <= size) return true;
        bytes_free(contents);
    }
    return fail_input(why, "%s is larger than the limit of %zu bytes", file, limit);
}

bool file_read_text(const char *file, size_t limit, bytes *contents, bool *is_utf16, failure *why) {
    if (!file_read(file, limit, contents, why)) return false;
    const bytes raw = *contents;
    *is_utf16 = starts_with((const char *)raw.data, UTF16_MARK);
    if (!*is_utf16 && !starts_with((const char *)raw.data, "\xfe\xff")) return true;
    *contents = (bytes){allocate(2 * raw.size + 1, 1), 0};
    const bool is_read =
        *is_utf16 && utf16_decode(raw.data, raw.size, contents->data, &contents->size);
    free(raw.data);
    if (is_read) return true;
    bytes_free(contents);
    return fail_input(why, "%s is UTF-16 that is %s; save it as UTF-8", file,
                      *is_utf16 ? "damaged, or mixed with other text" : "big-endian");
}

/* Creates the first of .cllucas-0.tmp, .cllucas-1.tmp ... that no living writer holds. So the
 * draft of a process that was killed goes with the next write in its folder. */
static descriptor open_draft(const char *folder, path *draft) {
    for (unsigned number = 0; number < MOST_DRAFTS; number++) {
        *draft = path_of("%s/.cllucas-%u.tmp", folder, number);
        const descriptor old = disk_open(draft->text, OPEN_TO_UPDATE);
        if (old != NO_FILE) {
            if (disk_hold(old) == HOLD_TAKEN && file_has_name(old, draft->text))
                disk_remove(draft->text); /* if this fails, the next number is taken */
            disk_close(old);
        }
        const descriptor file = disk_open(draft->text, OPEN_NEW);
        if (file == NO_FILE && (errno == EEXIST || errno == HELD_OPEN)) continue;
        if (file == NO_FILE) return NO_FILE;
        /* Where there are no locks, nobody takes a draft away either. */
        if (disk_hold(file) != HOLD_BUSY && file_has_name(file, draft->text)) return file;
        disk_close(file);
    }
    return NO_FILE;
}

typedef struct {
    const char *file;
    const char *model;   /* whose permissions it gets */
    const char *staging; /* or NULL */
    bool synced;
} destination;

static bool put_in_place(const char *draft, destination to) {
    for (file_wait wait = {.name = to.file, .is_brief = !to.synced};
         !disk_rename(draft, to.file);) {
        if (!await_release(&wait)) return false;
    }
    return true;
}

static bool write_whole(destination to, const bytes_view *parts, size_t count, failure *why) {
    const path folder = path_folder(to.file);
    path draft;
    const descriptor file = open_draft(to.staging ? to.staging : folder.text, &draft);
    if (file == NO_FILE) return fail_errno(why, "cannot write %s", to.model);

    bool written = disk_copy_permissions(file, to.model);
    for (size_t i = 0; written && i < count; i++)
        written = disk_write(file, parts[i].data, parts[i].size);
    written = (written && (!to.synced || disk_sync(file)) && put_in_place(draft.text, to)) ||
              fail_errno(why, "cannot write %s", to.model);
    if (!written) disk_remove(draft.text);
    if (!disk_close(file) && written) written = fail_errno(why, "cannot write %s", to.model);
    return written;
}

bool file_replace(const char *file, const char *staging, const bytes_view *parts, size_t count,
                  failure *why) {
    return write_whole((destination){file, file, staging, true}, parts, count, why) &&
           folder_sync(path_folder(file).text, why);
}

bool file_replace_text(const char *file, const char *staging, const char *text, failure *why) {
    return file_replace(file, staging, (bytes_view[]){view_of(text)}, 1, why);
}

bool file_replace_unsynced(const char *file, bytes_view contents, failure *why) {
    return write_whole((destination){file, file, NULL, false}, &contents, 1, why);
}

bool file_write_like(const char *file, const char *model, bytes_view contents, failure *why) {
    return write_whole((destination){file, model, NULL, true}, &contents, 1, why);
}

bool file_check_writable(const char *file, failure *why) {
    if (!folder_check_writable(path_folder(file).text, why))
        return fail(why, "cannot write %s: %s", file, why->text);
    if (file_is_missing(file)) return !name_is_link(file) || file_append(file, view_of(""), why);
    return file_size(file, &(uint64_t){0}, why) &&
           (disk_may_update(file) || fail_errno(why, "cannot write %s", file));
}

bool file_append(const char *file, bytes_view contents, failure *why) {
    const descriptor opened = open_when_free(file, OPEN_TO_APPEND);
    if (opened == NO_FILE) return fail_errno(why, "cannot write %s", file);
    file_facts old = {0};
    const bool is_measured = disk_open_facts(opened, &old);
    bool written =
        (is_measured && disk_write(opened, contents.data, contents.size) && disk_sync(opened)) ||
        fail_errno(why, "cannot write %s", file);
    if (!written && is_measured && !disk_truncate(opened, old.size))
        fail_errno(why, "%s, nor remove its unfinished end", why->text);
    if (!disk_close(opened) && written) written = fail_errno(why, "cannot write %s", file);
    return written && (old.size > 0 || folder_sync(path_folder(file).text, why));
}

bool file_append_line(const char *file, const char *line, failure *why) {
    uint64_t size = 0;
    auto_bytes last = {0};
    if (file_exists(file) && !file_size(file, &size, why)) return false;
    if (size > 0 && !file_read_part(file, size - 1, 1, &last, why)) return false;

    auto_free char *text =
        text_of("%s%s\n", last.size > 0 && last.data[0] != '\n' ? "\n" : "", line);
    return file_append(file, view_of(text), why);
}

bool file_rename(const char *from, const char *to, failure *why) {
    if (!rename_when_free(from, to)) return fail_errno(why, "cannot rename %s to %s", from, to);
    return folder_sync(path_folder(to).text, why);
}

bool file_move(const char *from, const char *to, failure *why) {
    if (rename_when_free(from, to)) return folder_sync(path_folder(to).text, why);
    if (errno != EXDEV) return fail_errno(why, "cannot rename %s to %s", from, to);
    auto_bytes contents = {0};
    return file_read(from, SIZE_MAX / 2, &contents, why) &&
           file_replace(to, NULL, &(bytes_view){contents.data, contents.size}, 1, why) &&
           file_remove(from, why);
}

void listing_add_if_exists(listing *files, const char *file) {
    if (file_exists(file)) listing_add(files, file);
}

bool files_remove(const listing *files, failure *why) {
    for (size_t i = 0; i < files->count; i++) {
        if (!file_remove(files->names[i], why)) return false;
    }
    return true;
}

bool file_remove(const char *file, failure *why) {
    return remove_when_free(file) || errno == ENOENT || fail_errno(why, "cannot remove %s", file);
}
