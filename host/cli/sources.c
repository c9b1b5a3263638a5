#include "cli/sources.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "attribute/join.h"
#include "base/files_read.h"
#include "input/input.h"
#include "profile/stored.h"

void model_options_add(struct model_options *options, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"debug-db", 'd', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->debug_dbs,
         "Vela's debug database; repeat it for each partition", "XML"},
        {"source-model", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->source_models,
         "The .tflite or .tosa that Vela compiled, for its names; may be repeated", "FILE"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

struct model *model_options_open(const struct model_options *options, GError **error)
{
    const struct model_files files = {options->model, options->debug_dbs, options->source_models};

    return model_open(&files, error);
}

void model_options_clear(struct model_options *options)
{
    g_free(options->model);
    g_strfreev(options->debug_dbs);
    g_strfreev(options->source_models);
}

void sources_add_options(struct sources *sources, GOptionContext *context)
{
    const GOptionEntry model[] = {
        {"model", 'm', 0, G_OPTION_ARG_FILENAME, &sources->model.model,
         "The compiled model that ran", "FILE"},
        {0},
    };
    const GOptionEntry logs[] = {
        {"npu", 0, 0, G_OPTION_ARG_STRING, &sources->npu,
         "The NPU, if a log leaves it out: u55, u65-256...", "NPU"},
        {"events", 0, 0, G_OPTION_ARG_STRING, &sources->events,
         "Names for a log's unnamed counters, in order, with commas between", "LIST"},
        {"inferences", 0, 0, G_OPTION_ARG_STRING, &sources->inferences,
         "How many inferences a log's totals cover, if it leaves that out", "N"},
        {0},
    };

    g_option_context_add_main_entries(context, model, NULL);
    model_options_add(&sources->model, context);
    g_option_context_add_main_entries(context, logs, NULL);
    assumption_options_add(&sources->assumptions, context);
}

void sources_clear(struct sources *sources)
{
    model_options_clear(&sources->model);
    g_free(sources->npu);
    g_free(sources->events);
    g_free(sources->inferences);
    assumption_options_clear(&sources->assumptions);
}

static void show_progress(double bytes_read, void *shown)
{
    fprintf(stderr, "\rnpuprof: %s MB read", grouped(bytes_read / 1e6).text);
    *(bool *)shown = true;
}

static bool read_file(const char *path, struct input_options options, GPtrArray *runs,
                      GPtrArray *stored, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");
    const char *name = is_standard_input ? "standard input" : path;
    FILE *file = is_standard_input ? stdin : g_fopen(path, "rb");
    g_autoptr(GBytes) report = NULL;
    bool progress_shown = false;

    if (!file)
        return fail(error, "%s: %s", name, g_strerror(errno));
    files_read_add(path);
    if (isatty(STDERR_FILENO)) {
        options.progress = show_progress;
        options.progress_context = &progress_shown;
    }
    bool read = input_read(file, name, &options, runs, &report, error) &&
                (!report || stored_read(report, stored, error));
    if (progress_shown)
        fputs("\r\033[K", stderr);
    if (!is_standard_input)
        fclose(file);
    if (!read)
        g_prefix_error(error, "%s: ", name);
    return read;
}

static bool state_inferences(const char *text, GPtrArray *runs, GError **error)
{
    guint64 count;

    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT32, &count, NULL))
        return fail(error, "--inferences %s: expected a whole number above 0", text);
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];

        run->inferences = known_or(run->inferences, (double)count);
    }
    return true;
}

GPtrArray *sources_load(const struct sources *sources, const struct model *model, char **files,
                        GError **error)
{
    g_auto(GStrv) events = sources->events ? g_strsplit(sources->events, ",", -1) : NULL;
    g_autoptr(GPtrArray) runs = runs_new();
    g_autoptr(GPtrArray) stored = profiles_new();
    struct input_options options = {.events = events};
    struct assumptions assumptions;

    if (!model && (sources->model.debug_dbs || sources->model.source_models)) {
        set_error(error, "--debug-db and --source-model describe a compiled model: add --model");
        return NULL;
    }
    if (sources->npu && !npu_parse(sources->npu, &options.npu)) {
        set_error(error, "--npu %s: expected u55, u65 or u85, or with its MACs, as in u55-128",
                  sources->npu);
        return NULL;
    }
    if (!sources->npu && model && model->streams->len)
        options.npu = ((const struct stream *)model->streams->pdata[0])->npu;
    if (!assumption_options_resolve(&sources->assumptions, &assumptions, error))
        return NULL;

    for (char **path = files; *path; path++)
        if (!read_file(*path, options, runs, stored, error))
            return NULL;
    if (sources->inferences && !state_inferences(sources->inferences, runs, error))
        return NULL;
    GPtrArray *profiles = join_runs(runs, model, error);
    if (!profiles)
        return NULL;
    for (guint i = 0; i < profiles->len; i++)
        profile_explain(profiles->pdata[i], model, &assumptions);
    for (guint i = 0; assumptions_state_anything(&assumptions) && i < stored->len; i++)
        profile_explain(stored->pdata[i], NULL, &assumptions);
    g_ptr_array_extend_and_steal(profiles, g_steal_pointer(&stored));
    return profiles;
}
