#include "base/small_file.h"

#include <errno.h>
#include <glib/gstdio.h>

GString *small_file_read(const char *path, unsigned limit_mib, const char *what, GError **error)
{
    size_t limit = (size_t)limit_mib << 20;
    FILE *file = g_fopen(path, "rb");

    if (!file) {
        set_error(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_sized_new(limit + 1);
    size_t length = fread(text->str, 1, limit + 1, file);
    int cause = ferror(file) ? errno : 0;

    fclose(file);
    if (cause)
        set_error(error, "%s", g_strerror(cause));
    else if (length > limit)
        set_error(error, "is over %u MiB, the limit for %s", limit_mib, what);
    else
        return g_string_set_size(g_steal_pointer(&text), length);
    return NULL;
}
