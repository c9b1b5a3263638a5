/* Settings that are read whole. Unlike a model, which is mapped, they may come from a pipe. */
#ifndef NPUPROF_BASE_SMALL_FILE_H
#define NPUPROF_BASE_SMALL_FILE_H

#include "base/error.h"

/* `what` is for the refusal of a larger file, as in "a budget". Errors leave out the path. */
GString *small_file_read(const char *path, unsigned limit_mib, const char *what, GError **error);

#endif
