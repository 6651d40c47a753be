#include "base/host.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

label host_name(void) {
    label name = {""};
    return gethostname(name.text, sizeof name.text - 1) == 0 ? name : label_of("unknown");
}

int host_process_id(void) { return getpid(); }

bool host_has_process(int id) { return id > 0 && (kill(id, 0) == 0 || errno == EPERM); }

uint64_t host_random(void) {
    uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0) {
        perror("cllucas: cannot get random numbers");
        _Exit(EXIT_FAILURE);
    }
    return bits;
}

uint64_t host_memory(void) {
    const long pages = sysconf(_SC_PHYS_PAGES), page_bytes = sysconf(_SC_PAGESIZE);
    return pages > 0 && page_bytes > 0 ? (uint64_t)pages * (uint64_t)page_bytes : 0;
}

/* On Linux the program is linked with the loader. */
bool host_has_opencl(void) { return true; }

host_function *host_library_function(const char *library, const char *name) {
    void *loaded = dlopen(library, RTLD_LAZY);
    const union {
        void *address;
        host_function *function;
    } found = {loaded ? dlsym(loaded, name) : NULL};
    return found.function;
}

bool host_cache_folder(path *folder, failure *why) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/') {
        *folder = path_of("%s/cllucas", cache);
    } else if (home && home[0]) {
        *folder = path_of("%s/.cache/cllucas", home);
    } else {
        return fail(why, "neither XDG_CACHE_HOME nor HOME is set");
    }
    return folder_create(folder->text, why);
}

char **host_arguments(int *argc, char **argv) {
    (void)argc;
    return argv;
} /* NOLINT(readability-non-const-parameter) */

/* When a Linux machine sleeps is for its owner to set. */
void host_keep_awake(bool is_working) { (void)is_working; }
