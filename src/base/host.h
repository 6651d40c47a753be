/* Facts about the machine and the process. */
#pragma once

#include "base/files.h"
#include "base/text.h"

label host_name(void);
int host_process_id(void);
bool host_has_process(int id);

/* Adds the names of the programs that are running, without their folders. A program may have
 * several. Fails if the system hides those of other users. */
bool host_list_programs(listing *names, failure *why);

uint64_t host_random(void);
unsigned host_processors(void); /* that this process may use */
uint64_t host_memory(void);
bool host_has_opencl(void); /* without OpenCL's loader, none of its functions may be called */

/* Finds a function in a shared library, which stays loaded; NULL if either is missing. Cast the
 * function to its true type. */
typedef void host_function(void);
host_function *host_library_function(const char *library, const char *name);

/* cllucas in $XDG_CACHE_HOME, ~/.cache or %LOCALAPPDATA%, created if need be. */
bool host_cache_folder(path *folder, failure *why);

char **host_arguments(int *argc, char **argv); /* main's, in UTF-8 */
void host_keep_awake(bool is_working);
