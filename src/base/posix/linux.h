/* What POSIX lacks. With the calls of disk.h and host.h that linux.c defines, this is all that
 * another such system would have to supply. */
#ifndef CLLUCAS_BASE_POSIX_LINUX_H
#define CLLUCAS_BASE_POSIX_LINUX_H

#include <stdbool.h>

const char *own_program_file(void); /* good even after an upgrade has replaced it */

/* Has this copy of the program end with its parent, and go by our name in lists of processes. */
bool tie_to_parent(void);

#endif
