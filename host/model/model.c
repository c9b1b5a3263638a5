#include "model/model.h"

#include <string.h>

#include "base/figure.h"
#include "base/files_read.h"
#include "base/finding.h"
#include "model/companions/companions.h"
#include "model/companions/vela_csv.h"
#include "model/containers/container.h"
#include "model/file.h"
#include "model/limits.h"
#include "model/stream.h"

static void step_free(struct step *step)
{
    g_free(step->type);
    g_free(step->name);
    g_free(step);
}

static void idle_operator_free(struct idle_operator *idle)
{
    g_free(idle->type);
    g_free(idle);
}

struct model *model_new(const char *path)
{
    struct model *model = g_new0(struct model, 1);

    model->path = g_strdup(path);
    model->streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free);
    model->steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    model->idle_operators = g_ptr_array_new_with_free_func((GDestroyNotify)idle_operator_free);
    model->subgraphs = g_ptr_array_new_with_free_func(g_free);
    model->files_used = g_ptr_array_new_with_free_func(g_free);
    model->findings = findings_new();
    model->vela = (struct vela_settings){.clock_hz = UNKNOWN,
                                         .sram_bytes_per_second = UNKNOWN,
                                         .external_bytes_per_second = UNKNOWN,
                                         .estimate_cycles = UNKNOWN};
    return model;
}

/* The CHOICE of FILE:CHOICE, which is cut from `path`; NULL if the whole is a file's name. */
static const char *split_choice(char *path)
{
    char *colon = strrchr(path, ':');

    if (!colon || g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    *colon = '\0';
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return colon + 1;
    *colon = ':';
    return NULL;
}

struct model *model_open_alone(const char *path, GError **error)
{
    g_autoptr(Model) model = model_new(path);
    const char *choice = split_choice(model->path);
    files_read_add(model->path);
    g_autoptr(GBytes) bytes = file_map(model->path, MAX_FILE_MIB, error);

    if (!bytes || !container_read(model, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                  choice, error)) {
        g_prefix_error(error, "%s: ", model->path);
        return NULL;
    }
    if (!model->streams->len)
        findings_add(model->findings, FINDING_NO_NPU_STREAM,
                     "Vela left every operator of %s on the CPU, so nothing runs on the NPU. Its "
                     "output says why for each.",
                     model->path);
    return g_steal_pointer(&model);
}

struct model *model_open(const struct model_files *files, GError **error)
{
    g_autoptr(Model) model = model_open_alone(files->model, error);

    return model && companions_apply(model, files, error) ? g_steal_pointer(&model) : NULL;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    g_free(model->path);
    g_ptr_array_unref(model->streams);
    g_ptr_array_unref(model->steps);
    g_ptr_array_unref(model->subgraphs);
    g_ptr_array_unref(model->idle_operators);
    g_ptr_array_unref(model->files_used);
    g_ptr_array_unref(model->findings);
    vela_settings_clear(&model->vela);
    g_free(model);
}
