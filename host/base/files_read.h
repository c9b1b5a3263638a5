/* Every path that this program has read from, so that no output can replace one. Whatever opens an
 * input adds its path, even if the file then proves to be of no use. */
#ifndef NPUPROF_BASE_FILES_READ_H
#define NPUPROF_BASE_FILES_READ_H

#include <glib.h>

/* "-" is standard input. */
void files_read_add(const char *path);

/* NULL-terminated. The caller frees the array, but not its items. */
const char **files_read(void);

#endif
