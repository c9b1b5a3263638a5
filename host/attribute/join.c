#include "attribute/join.h"

#include "attribute/fill_rows.h"
#include "attribute/isolated.h"
#include "attribute/match.h"
#include "attribute/parts.h"
#include "format/stream.h"

/* One stream's hash is the model's. NULL if there is none. */
static char *combined_hash(const GArray *hashes)
{
    const uint32_t *words = (const uint32_t *)(void *)hashes->data;

    if (!hashes->len)
        return NULL;
    return g_strdup_printf("%08x",
                           hashes->len == 1 ? words[0] : npuprof_stream_hash(words, hashes->len));
}

static char *model_hash(const struct run *run, const struct model *model)
{
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (guint i = 0; model && i < model->streams->len; i++)
        g_array_append_val(hashes, ((const struct stream *)model->streams->pdata[i])->hash);
    for (guint i = 0; !model && i < length_of(run->streams); i++) {
        const struct run_stream *stream = run->streams->pdata[i];

        if (!stream->identified)
            return NULL;
        g_array_append_val(hashes, stream->hash);
    }
    return combined_hash(hashes);
}

static void describe_model(struct profile *profile, const struct model *model)
{
    struct vela_settings *vela = &profile->vela;
    struct run *run = profile->run;

    profile->model_path = g_strdup(model->path);
    profile->files_used = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < length_of(model->files_used); i++)
        g_ptr_array_add(profile->files_used, g_strdup(model->files_used->pdata[i]));
    *vela = model->vela;
    vela->version = g_strdup(vela->version);
    vela->options = g_strdup(vela->options);
    vela->system_config = g_strdup(vela->system_config);
    vela->memory_mode = g_strdup(vela->memory_mode);
    vela->weights_area = g_strdup(vela->weights_area);
    vela->feature_map_area = g_strdup(vela->feature_map_area);
    for (guint i = 0; i < length_of(model->findings); i++) {
        const struct finding *finding = model->findings->pdata[i];

        findings_add(run->findings, finding->kind, "%s", finding->message)->severity =
            finding->severity;
    }
    if (model->streams->len)
        run->npu = ((const struct stream *)model->streams->pdata[0])->npu;
}

static bool join_run(struct profile *profile, const struct model *model, GError **error)
{
    const struct run *run = profile->run;

    if (model)
        describe_model(profile, model);
    profile->model_hash = model_hash(run, model);
    if (!layers_add(profile, model, error))
        return false;
    profile->npu_cycles = run_mean_npu_cycles(run);
    profile->cpu_cycles = run_mean(run, run->cpu_cycles);
    parts_add(profile);
    return true;
}

static bool any_run_matches(const GPtrArray *runs, const struct model *model, GError **error)
{
    for (guint i = 0; i < runs->len; i++)
        if (match_check(runs->pdata[i], model, NULL))
            return true;
    if (!runs->len)
        return true;
    match_check(runs->pdata[0], model, error);
    g_prefix_error(error, "%s: ", ((const struct run *)runs->pdata[0])->file);
    return false;
}

GPtrArray *join_runs(GPtrArray *runs, const struct model *model, GError **error)
{
    g_autoptr(GPtrArray) profiles = profiles_new();

    if (model && !any_run_matches(runs, model, error))
        return NULL;
    merge_isolated_runs(runs);
    for (guint i = 0; i < runs->len; i++) {
        struct profile *profile = profile_new(g_steal_pointer(&runs->pdata[i]));
        g_autoptr(GError) mismatch = NULL;

        g_ptr_array_add(profiles, profile);
        if (model && !match_check(profile->run, model, &mismatch))
            findings_add(profile->run->findings, FINDING_OTHER_MODEL,
                         "This run is shown without layers. %s.", mismatch->message);
        if (!join_run(profile, mismatch ? NULL : model, error))
            return NULL;
    }
    g_ptr_array_set_size(runs, 0);
    return g_steal_pointer(&profiles);
}
