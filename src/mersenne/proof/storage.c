#include "mersenne/proof/storage.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

/* The points may take this share of the free space. The rest is for checkpoints, and for everybody
 * else. */
static const double MOST_OF_THE_DISK = 0.8;

/* A test that has saved no point for so long is taken to be abandoned, and to need no more room. */
static const double ABANDONED_SECONDS = 7 * 24 * 3600;

static path where_file(const claim *c) { return path_of("%s/points.where", c->folder.text); }

static path reserved_file(const point_store *points) {
    return path_of("%s.reserved", points->folder.text);
}

/* A missing file is empty. */
static bool read_note(const char *file, path *text, failure *why) {
    auto_bytes contents = {0};
    const bool read = file_is_missing(file) || file_read(file, LONGEST_PATH, &contents, why);
    *text = path_of("%s", contents.data ? (const char *)contents.data : "");
    return read;
}

static bool write_note(const char *file, const char *text, failure *why) {
    path old;
    return (read_note(file, &old, why) && strcmp(old.text, text) == 0) ||
           file_replace_text(file, NULL, text, why);
}

bool storage_open(const proof_storage *storage, const claim *c, bool expects_points,
                  point_store *points, failure *why) {
    path noted;
    if (!read_note(where_file(c).text, &noted, why)) return false;
    const char *earlier = noted.text[0] ? noted.text : NULL;
    const char *const parents[] = {storage->folder, earlier, NULL};
    size_t found = 0;
    for (; found < COUNT_OF(parents); found++) {
        *points = points_in(parents[found], c->modulus);
        if (!file_is_missing(points->folder.text)) break;
    }
    const char *elsewhere = earlier ? earlier : storage->folder;
    if (found == COUNT_OF(parents) && elsewhere && (expects_points || earlier)) {
        return fail(why,
                    "the proof points of %s belong in %s, which is missing. Put its disk "
                    "back; or if they are lost, create that folder",
                    modulus_name(c->modulus).text, points_in(elsewhere, c->modulus).folder.text);
    }
    const char *parent = parents[found % COUNT_OF(parents)];
    *points = points_in(parent, c->modulus);
    return folder_create(points->folder.text, why) &&
           folder_check_writable(points->folder.text, why) &&
           (parent ? write_note(where_file(c).text, parent, why)
                   : file_remove(where_file(c).text, why));
}

static uint64_t bytes_of_points(modulus m, uint64_t count, disk_space disk) {
    return count * DIVIDE_UP(point_file_bytes(m), disk.block_bytes) * disk.block_bytes;
}

/* The proof itself is as large as power + 1 points. */
static uint64_t bytes_of_power(modulus m, uint32_t power, disk_space disk) {
    return bytes_of_points(m, (UINT64_C(1) << power) + power + 1, disk);
}

typedef struct {
    uint64_t used;           /* by all tests */
    uint64_t held_by_others; /* used or reserved */
} usage;

static bool add_usage(const point_store *points, bool is_own, disk_space disk, usage *total,
                      failure *why) {
    auto_listing files = {0};
    path note;
    uint64_t reserved = 0;
    if (!folder_list(points->folder.text, "", "", &files, why)) return false;
    const uint64_t used = bytes_of_points(points->modulus, files.count, disk);
    if (clock_calendar_seconds() - file_time(points->folder.text) < ABANDONED_SECONDS) {
        if (!read_note(reserved_file(points).text, &note, why)) return false;
        parse_whole(note.text, &reserved);
    }
    total->used += used;
    total->held_by_others += is_own ? 0 : LARGER(used, reserved);
    return true;
}

static bool find_room(const proof_storage *storage, const char *parent, modulus m, disk_space disk,
                      uint64_t *room, failure *why) {
    auto_listing tests = {0};
    usage total = {0, 0};
    bool counted = folder_list(parent, MODULUS_FOLDER_START, "", &tests, why);
    for (size_t i = 0; counted && i < tests.count; i++) {
        const point_store points = points_in(parent, modulus_of_folder(tests.names[i]));
        counted = !points.modulus.exponent ||
                  add_usage(&points, modulus_equals(points.modulus, m), disk, &total, why);
    }
    uint64_t budget = (uint64_t)(MOST_OF_THE_DISK * (double)disk.free_bytes) + total.used;
    if (storage->limit) budget = SMALLER(budget, storage->limit);
    *room = SMALLER(budget - SMALLER(budget, total.held_by_others),
                    budget / LARGER(storage->workers, 1));
    return counted;
}

bool storage_reserve(const proof_storage *storage, const point_store *points, uint32_t power,
                     bool may_lower, reservation *made, failure *why) {
    const modulus m = points->modulus;
    const path parent = path_folder(path_folder(points->folder.text).text);
    auto_lock lock = {0};
    disk_space disk;
    if (!lock_wait(&lock, path_of("%s/.cllucas-points.lock", parent.text).text, why) ||
        !folder_space(parent.text, &disk, why) ||
        !find_room(storage, parent.text, m, disk, &made->room, why))
        return false;
    while (may_lower && power > 1 && bytes_of_power(m, power, disk) > made->room) power--;
    made->power = power;
    made->needed = bytes_of_power(m, power, disk);
    if (may_lower && made->needed > made->room)
        return fail(why,
                    "even the smallest proof of %s needs %s, and there is room for %s. Make room, "
                    "or give --proof-power 0 to do without a proof",
                    modulus_name(m).text, size_text(made->needed).text, size_text(made->room).text);
    return write_note(reserved_file(points).text, label_of("%" PRIu64, made->needed).text, why);
}

point_store storage_noted_points(modulus m) {
    path noted;
    const bool is_elsewhere =
        read_note(where_file(&(claim){.folder = modulus_folder(m)}).text, &noted, &(failure){0}) &&
        noted.text[0] && !folder_is_current(noted.text);
    return points_in(is_elsewhere ? noted.text : NULL, m);
}

static bool is_in_own_folder(const point_store *points) {
    return strcmp(points->folder.text, points_in(NULL, points->modulus).folder.text) == 0;
}

uint64_t storage_bytes_elsewhere(modulus m) {
    const point_store points = storage_noted_points(m);
    return is_in_own_folder(&points) ? 0 : folder_bytes(points.folder.text);
}

/* A kill may have left a draft among the points. */
static bool list_points(const point_store *points, listing *files, failure *why) {
    listing_add_if_exists(files, reserved_file(points).text);
    return folder_find(points->folder.text, "", (const char *[]){"#", ".cllucas-#.tmp", NULL},
                       files, why);
}

bool storage_list(const claim *c, listing *files, failure *why) {
    const point_store points = storage_noted_points(c->modulus);
    listing_add_if_exists(files, where_file(c).text);
    return name_is_link(points.folder.text) || name_is_link(path_folder(points.folder.text).text) ||
           list_points(&points, files, why);
}

void storage_remove_empty_folders(const point_store *points) {
    folder_remove_if_empty(points->folder.text);
    folder_remove_if_empty(path_folder(points->folder.text).text);
}

bool storage_clear(const proof_storage *storage, const claim *c, failure *why) {
    path noted;
    if (!read_note(where_file(c).text, &noted, why)) return false;
    const char *const parents[] = {storage->folder, noted.text[0] ? noted.text : NULL, NULL};
    /* The note goes first: a test that found it without its points would wait for them. */
    if (!file_remove(where_file(c).text, why)) return false;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const point_store points = points_in(parents[i], c->modulus);
        auto_listing files = {0};
        if (!list_points(&points, &files, why) || !files_remove(&files, why)) return false;
        storage_remove_empty_folders(&points);
    }
    return true;
}
