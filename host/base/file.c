#include "base/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files_read.h"

#define LFS_POINTER "version https://git-lfs"

static GBytes *read_pipe(const char *path, size_t most, GError **error)
{
    FILE *file = g_fopen(path, "rb");
    g_autofree char *bytes = g_malloc(most);
    size_t length = file ? fread(bytes, 1, most, file) : 0;
    bool failed = !file || ferror(file);

    if (failed)
        set_error(error, "%s", g_strerror(errno));
    if (file)
        fclose(file);
    return failed ? NULL : g_bytes_new(bytes, length);
}

static GBytes *map(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);

    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static bool check_size(size_t size, unsigned limit_mib, GError **error)
{
    if (size > (size_t)limit_mib << 20)
        return fail(error, "the file is larger than the limit of %u MiB", limit_mib);
    return size > 0 || fail(error, "the file is empty");
}

static bool can_read(const char *path, unsigned limit_mib, GStatBuf *status, GError **error)
{
    if (g_stat(path, status) != 0 || g_access(path, R_OK) != 0)
        return fail(error, "%s", g_strerror(errno));
    if (S_ISREG(status->st_mode))
        return check_size((size_t)status->st_size, limit_mib, error);
    if (S_ISDIR(status->st_mode))
        return fail(error, "this is a directory, not a file");
    return limit_mib <= FILE_MAX_PIPED_MIB || fail(error, "this is a pipe or device, not a file");
}

GBytes *file_read(const char *path, unsigned limit_mib, GError **error)
{
    GStatBuf status;
    gsize size;

    files_read_add(path);
    if (!can_read(path, limit_mib, &status, error))
        return NULL;
    g_autoptr(GBytes) bytes = S_ISREG(status.st_mode)
                                  ? map(path, error)
                                  : read_pipe(path, ((size_t)limit_mib << 20) + 1, error);
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;

    if (!bytes || !check_size(size, limit_mib, error))
        return NULL;
    if (size >= strlen(LFS_POINTER) && memcmp(text, LFS_POINTER, strlen(LFS_POINTER)) == 0) {
        set_error(error,
                  "this is a Git LFS pointer, not the file itself; fetch it with 'git lfs pull'");
        return NULL;
    }
    return g_steal_pointer(&bytes);
}
