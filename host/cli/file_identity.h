/* Which file a path or a descriptor leads to, whatever links lie between. */
#ifndef NPUPROF_CLI_FILE_IDENTITY_H
#define NPUPROF_CLI_FILE_IDENTITY_H

#include "base/error.h"

struct file_identity {
    bool exists;
    bool is_regular, is_socket;
    int permissions;
    guint64 device, number;
};

struct file_identity identity_of_path(const char *path);
struct file_identity identity_of_descriptor(int descriptor);
bool same_file(struct file_identity a, struct file_identity b);

/* Where writing to `path` leads, though nothing may be there yet. The caller frees it. */
char *follow_links(const char *path);

#endif
