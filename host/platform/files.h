/* What GLib's g_fopen, g_stat and g_rename leave different from one system to the next. */
#ifndef NPUPROF_PLATFORM_FILES_H
#define NPUPROF_PLATFORM_FILES_H

#include "base/error.h"

/* Which file a path or a descriptor leads to, whatever links lie between. */
struct file_identity {
    bool exists;
    bool is_regular, is_socket, is_empty;
    int permissions;
    double time_written; /* seconds since 1970, with their fraction */
    guint64 device, number;
};

struct file_identity identity_of_path(const char *path);
struct file_identity identity_of_descriptor(int descriptor);

static inline bool same_file(struct file_identity a, struct file_identity b)
{
    return a.exists && b.exists && a.device == b.device && a.number == b.number;
}

/* Whether the two would name one file in a folder. */
bool same_file_name(const char *a, const char *b);

/* These two return a descriptor to write to, or -1 with errno set. */

/* Fills in the XXXXXX that ends `path`. The file can be removed while it is open. */
int file_create_temporary(char *path, int permissions);
/* With `create`, fails with EEXIST if there is one. */
int file_open_to_append(const char *path, bool create);

/* These two set errno when they fail. */
bool file_make_empty(int descriptor);
bool file_wait_for_disk(int descriptor);

/* Why a write has just failed. */
const char *describe_write_failure(void);

#endif
