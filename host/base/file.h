/* Reads a whole file. Only logs are streamed instead. */
#ifndef NPUPROF_BASE_FILE_H
#define NPUPROF_BASE_FILE_H

#include "base/error.h"

/* A file is mapped, but a pipe is copied. So only what has a limit this low may come from one. */
#define FILE_MAX_PIPED_MIB 4

/* Refuses what is empty, larger than `limit_mib`, or a Git LFS pointer. Errors leave out the path.
 */
GBytes *file_read(const char *path, unsigned limit_mib, GError **error);

#endif
