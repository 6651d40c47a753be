/* The files of kernels/, which cmake/embed.cmake compiles into the program. */
#ifndef CLLUCAS_OPENCL_EMBEDDED_H
#define CLLUCAS_OPENCL_EMBEDDED_H

const char *embedded_kernel(const char *name); /* the file must exist */

#endif
