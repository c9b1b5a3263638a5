#include "base/files_read.h"

static GHashTable *paths(void)
{
    static GHashTable *set;

    if (!set)
        set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return set;
}

void files_read_add(const char *path)
{
    g_hash_table_add(paths(), g_strdup(path));
}

const char **files_read(void)
{
    return (const char **)g_hash_table_get_keys_as_array(paths(), NULL);
}
