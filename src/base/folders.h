/* Folders, and lists of what they hold. */
#pragma once

#include "base/disk.h"
#include "base/memory.h"
#include "base/path.h"

bool folder_create(const char *folder, failure *why); /* with its parents; may exist */
bool folder_enter(const char *folder, failure *why);
bool folder_is_current(const char *folder);
bool folder_check_writable(const char *folder, failure *why);
bool folder_check_creatable(const char *folder, failure *why); /* or writable, if it is there */

/* Makes the changes of name in a folder durable. */
bool folder_sync(const char *folder, failure *why);

bool name_is_link(const char *name); /* or anything else that is neither a file nor a folder */

/* Removes the folder and all in it, but follows no link. The folder may be missing. */
bool folder_remove_all(const char *folder, failure *why);
void folder_remove_if_empty(const char *folder);

bool folder_space(const char *folder, disk_space *space, failure *why);

/* The size of all the files below the folder. Links are not followed, and what cannot be read
 * counts as empty. */
uint64_t folder_bytes(const char *folder);

typedef struct {
    char **names;
    size_t count;
} listing;

/* The names in a folder that start and end so, in order. A missing folder is empty. */
bool folder_list(const char *folder, const char *start, const char *end, listing *found,
                 failure *why);
/* Adds the whole paths of the files whose names are `start` and then one of the patterns, in which
 * a # stands for a number. The patterns end with NULL. */
bool folder_find(const char *folder, const char *start, const char *const *patterns, listing *found,
                 failure *why);

void listing_add(listing *list, const char *name);
/* The names with NULL after them, as a command line; good until the list changes. */
const char *const *listing_as_arguments(listing *list);
void listing_free(listing *found);
#define auto_listing RELEASED_BY(listing_free) listing
