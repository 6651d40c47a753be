#include "work/working_folder.h"

#include "base/log.h"
#include "base/process.h"
#include "work/status_file.h"

bool working_folder_follow(const work_settings *settings, failure *why) {
    const char *folder = settings->folder.text;
    if (folder_is_current(folder)) return true;
    if (!folder_enter(folder, why)) {
        /* One that was only renamed still has a name, and will do. */
        return path_absolute(".", &(path){""}, why) ||
               fail(why, "the working folder %s has been deleted; create it again", folder);
    }
    if (!process_become_folder_owner(why)) return false;
    status_file_move();
    log_note("the working folder %s was replaced; going on in the new one", folder);
    return true;
}
