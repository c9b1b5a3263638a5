#include "model/companions/companions.h"

#include <string.h>

#include "base/figure.h"
#include "base/finding.h"
#include "model/file.h"
#include "model/limits.h"

void companions_use(struct companions *companions, const char *path)
{
    GPtrArray *used = companions->model->files_used;

    if (!g_ptr_array_find_with_equal_func(used, path, g_str_equal, NULL))
        g_ptr_array_add(used, g_strdup(path));
}

bool companions_reject(struct companions *companions, const char *path, bool given, GError *cause,
                       GError **error)
{
    if (given) {
        g_propagate_prefixed_error(error, cause, "%s: ", path);
        return false;
    }
    findings_add(companions->model->findings, FINDING_FILE_SKIPPED, "%s was not used: %s.", path,
                 cause->message);
    g_error_free(cause);
    return true;
}

GPtrArray *companions_expand(char **given, const char *const *suffixes, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    for (; *given; given++) {
        guint before = paths->len;

        if (!g_file_test(*given, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_strdup(*given));
        else
            for (const char *const *suffix = suffixes; *suffix; suffix++)
                g_ptr_array_extend_and_steal(paths, files_in(*given, "", *suffix));
        if (paths->len == before) {
            set_error(error, "%s: this directory has no *%s file", *given, *suffixes);
            return NULL;
        }
        if (paths->len > MAX_COMPANIONS) {
            set_error(error, "%s: there are more than the limit of %s files", *given,
                      grouped(MAX_COMPANIONS).text);
            return NULL;
        }
    }
    return g_steal_pointer(&paths);
}

char *companions_sibling(const struct database *database, const char *suffix)
{
    g_autofree char *directory = g_path_get_dirname(database->path);
    g_autofree char *stem = file_stem(database->path, DATABASE_SUFFIX);
    g_autofree char *name = g_strconcat(stem, suffix, NULL);

    return path_in(directory, name);
}

/* Vela writes NAME_vela.tflite, NAME_vela_sg0.npz or NAME_sg0_vela.npz, and people add to that. */
static char *network_name(const char *path)
{
    char *name = g_path_get_basename(path);
    char *end = g_strrstr(name, "_vela");

    end = end ? end : strrchr(name, '.');
    if (end)
        *end = '\0';
    if (g_str_has_suffix(name, "_sg0"))
        name[strlen(name) - 4] = '\0';
    return name;
}

bool companions_apply(struct model *model, const struct model_files *files, GError **error)
{
    g_autofree struct origin *origins = g_new0(struct origin, model->streams->len + 1);
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_free);
    g_autoptr(GPtrArray) graphs = source_graphs_new();
    g_autofree char *directory = g_path_get_dirname(model->path);
    g_autofree char *network = network_name(model->path);
    struct companions companions = {model,
                                    origins,
                                    databases,
                                    graphs,
                                    directory,
                                    network,
                                    strcmp(model->container, "pte") == 0};

    if (!companions_pair_databases(&companions, files->debug_dbs, error) ||
        !companions_pair_sources(&companions, files->source_models, error))
        return false;
    companions_read_csv_files(&companions);
    layers_build(model, origins, graphs);
    return true;
}
