/* Files that are compiled into the program, by embed_files of cmake/embed.cmake. */
#ifndef NPUPROF_BASE_EMBEDDED_H
#define NPUPROF_BASE_EMBEDDED_H

#include <stddef.h>

/* An array of them ends with a zeroed one. */
struct embedded_file {
    const char *name; /* without its folder */
    const char *text; /* with a NUL after it */
    size_t length;
};

#endif
