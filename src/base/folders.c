#include "base/folders.h"

#include "base/held_files.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

static bool is_folder(const char *name) {
    file_facts about;
    return disk_facts(name, &about) && about.is_folder;
}

bool folder_create(const char *folder, failure *why) {
    if (!*folder || is_folder(folder)) return true;
    const path parent = path_folder(folder);
    if (strlen(parent.text) < strlen(folder) && strcmp(parent.text, ".") != 0 &&
        !folder_create(parent.text, why))
        return false;
    if (!disk_create_folder(folder) && (errno != EEXIST || !is_folder(folder)))
        return fail_errno(why, "cannot create the folder %s", folder);
    return folder_sync(parent.text, why);
}

bool folder_enter(const char *folder, failure *why) {
    return disk_enter_folder(folder) || fail_errno(why, "cannot use the folder %s", folder);
}

bool folder_is_current(const char *folder) {
    file_facts current, named;
    return disk_facts(".", &current) && disk_facts(folder, &named) &&
           current.volume == named.volume && current.number == named.number;
}

bool folder_check_writable(const char *folder, failure *why) {
    return disk_may_write_in(folder) || fail_errno(why, "cannot write in the folder %s", folder);
}

bool folder_check_creatable(const char *folder, failure *why) {
    const bool is_there = disk_link_facts(folder, &(file_facts){0});
    return folder_check_writable(is_there ? folder : path_folder(folder).text, why);
}

bool folder_sync(const char *folder, failure *why) {
    return disk_sync_folder(folder) || errno == EINVAL ||
           fail_errno(why, "cannot sync the folder %s", folder);
}

bool name_is_link(const char *name) {
    file_facts about;
    return disk_link_facts(name, &about) && !about.is_folder && !about.is_file;
}

bool folder_remove_all(const char *folder, failure *why) {
    file_facts about;
    if (!disk_link_facts(folder, &about) || !about.is_folder)
        return remove_when_free(folder) || errno == ENOENT ||
               fail_errno(why, "cannot remove %s", folder);
    auto_listing files = {0};
    bool removed = folder_list(folder, "", "", &files, why);
    for (size_t i = 0; removed && i < files.count; i++)
        removed = folder_remove_all(path_of("%s/%s", folder, files.names[i]).text, why);
    for (file_wait wait = {.name = folder}; removed && !disk_remove_folder(folder);) {
        if (!await_release(&wait))
            return errno == ENOENT || fail_errno(why, "cannot remove the folder %s", folder);
    }
    return removed;
}

void folder_remove_if_empty(const char *folder) { disk_remove_folder(folder); }

bool folder_space(const char *folder, disk_space *space, failure *why) {
    return disk_find_space(folder, space) ||
           fail_errno(why, "cannot find the free space in %s", folder);
}

uint64_t folder_bytes(const char *folder) {
    auto_listing files = {0};
    uint64_t total = 0;
    folder_list(folder, "", "", &files, &(failure){0});
    for (size_t i = 0; i < files.count; i++) {
        const path file = path_of("%s/%s", folder, files.names[i]);
        file_facts about;
        if (disk_link_facts(file.text, &about))
            total += about.is_folder ? folder_bytes(file.text) : about.size;
    }
    return total;
}

typedef struct {
    const char *start, *end;
    listing *found;
} search;

static void take_if_matching(void *context, const char *name) {
    const search *s = context;
    const size_t size = strlen(name), start = strlen(s->start), end = strlen(s->end);
    if (size >= start + end && starts_with(name, s->start) &&
        strcmp(name + size - end, s->end) == 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        listing_add(s->found, name);
}

/* Numbers within names count by their size, so that 9.json comes before 10.json. */
static int by_name(const void *first, const void *second) {
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    for (;; a++, b++) {
        const size_t a_digits = strspn(a, DECIMAL_DIGITS), b_digits = strspn(b, DECIMAL_DIGITS);
        if (a_digits && b_digits && a_digits != b_digits) return a_digits < b_digits ? -1 : 1;
        if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
    }
}

bool folder_list(const char *folder, const char *start, const char *end, listing *found,
                 failure *why) {
    *found = (listing){0};
    const bool listed = disk_list(folder, take_if_matching, &(search){start, end, found}) ||
                        errno == ENOENT || errno == ENOTDIR ||
                        fail_errno(why, "cannot read the folder %s", folder);
    if (!listed) listing_free(found);
    if (found->count) qsort(found->names, found->count, sizeof *found->names, by_name);
    return listed;
}

static bool fits(const char *name, const char *pattern) {
    for (; *pattern; pattern++) {
        const size_t size = *pattern == '#' ? strspn(name, DECIMAL_DIGITS) : *name == *pattern;
        if (size == 0) return false;
        name += size;
    }
    return !*name;
}

bool folder_find(const char *folder, const char *start, const char *const *patterns, listing *found,
                 failure *why) {
    auto_listing names = {0};
    const bool listed = folder_list(folder, start, "", &names, why);
    for (size_t i = 0; i < names.count; i++) {
        const char *const *pattern = patterns;
        while (*pattern && !fits(names.names[i] + strlen(start), *pattern)) pattern++;
        if (*pattern) listing_add(found, path_of("%s/%s", folder, names.names[i]).text);
    }
    return listed;
}

void listing_add(listing *list, const char *name) {
    list->names = grow(list->names, list->count, sizeof *list->names);
    list->names[list->count++] = must_have(strdup(name));
}

const char *const *listing_as_arguments(listing *list) {
    list->names = grow(list->names, list->count, sizeof *list->names);
    list->names[list->count] = NULL;
    return (const char *const *)list->names;
}

void listing_free(listing *found) {
    for (size_t i = 0; i < found->count; i++) free(found->names[i]);
    free(found->names);
    *found = (listing){0};
}
