#include "output/diff.h"
#include "cli/cli.h"
#include "cli/destination.h"
#include "cli/gate_options.h"
#include "cli/sources.h"
#include "gate/gate.h"

/* One of the two files, with what it needs to be read. Starts zeroed. */
typedef struct operand {
    struct model_options own_model;
    struct model *model;
    GPtrArray *profiles;
} Operand;

static void operand_clear(struct operand *operand)
{
    g_clear_pointer(&operand->profiles, g_ptr_array_unref);
    g_clear_pointer(&operand->model, model_free);
    model_options_clear(&operand->own_model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operand, operand_clear)

static void add_model_options(struct model_options *before, struct model_options *after,
                              GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"before-model", 0, 0, G_OPTION_ARG_FILENAME, &before->model,
         "The compiled model of BEFORE, in place of --model", "FILE"},
        {"before-debug-db", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &before->debug_dbs,
         "Its debug database; may be repeated", "XML"},
        {"before-source-model", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &before->source_models,
         "Its source model, in place of --source-model; may be repeated", "FILE"},
        {"after-model", 0, 0, G_OPTION_ARG_FILENAME, &after->model,
         "The compiled model of AFTER, in place of --model", "FILE"},
        {"after-debug-db", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &after->debug_dbs,
         "Its debug database; may be repeated", "XML"},
        {"after-source-model", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &after->source_models,
         "Its source model, in place of --source-model; may be repeated", "FILE"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

/* A debug database belongs to one compiled model, but a source model serves every build of it. */
static struct model_options choose_model(const struct model_options *own,
                                         const struct model_options *shared)
{
    struct model_options chosen = *own;

    if (!own->model) {
        chosen.model = shared->model;
        if (!own->debug_dbs)
            chosen.debug_dbs = shared->debug_dbs;
    }
    if (!own->source_models)
        chosen.source_models = shared->source_models;
    return chosen;
}

static bool load(struct operand *operand, enum side side, const struct sources *shared, char *file,
                 GError **error)
{
    const struct model_options *own = &operand->own_model;
    struct sources sources = *shared; /* borrows all that it points to */

    sources.model = choose_model(own, &shared->model);
    if (!sources.model.model && (own->debug_dbs || own->source_models))
        return fail(error, "--%s-debug-db and --%s-source-model need --%s-model", side_key(side),
                    side_key(side), side_key(side));
    if (!sources.model.model)
        sources.model = (struct model_options){0};
    else if (!(operand->model = model_options_open(&sources.model, error)))
        return false;
    operand->profiles = sources_load(&sources, operand->model, (char *[]){file, NULL}, error);
    return operand->profiles != NULL;
}

static bool check_usage(char **files, const struct model_options *shared,
                        const struct operand *before, const struct operand *after, GError **error)
{
    bool any_model = shared->model || before->own_model.model || after->own_model.model;

    if (g_strv_length(files) != 2)
        return fail(error, "diff needs two files, BEFORE and AFTER; to compare sets of files, "
                           "save each with 'npuprof report FILE... -o NAME.json'");
    if (g_str_equal(files[BEFORE], "-") && g_str_equal(files[AFTER], "-"))
        return fail(error, "only one of the two files can be standard input");
    if (!shared->model && shared->debug_dbs)
        return fail(error, "--debug-db describes --model; for one side's model, use "
                           "--before-debug-db or --after-debug-db");
    return any_model || !shared->source_models ||
           fail(error, "--source-model describes a compiled model: add --model");
}

static bool parse_percent(const char *text, double *percent, GError **error)
{
    char *end;

    *percent = g_ascii_strtod(text, &end);
    return (end != text && known(*percent) && (!*end || g_str_equal(end, "%"))) ||
           fail(error, "--max-regression %s: expected a percentage, as in 5 or 2.5", text);
}

enum status command_diff(char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = cli_context(
        "BEFORE AFTER", "Shows what changed between two runs, and why. Each is anything "
                        "that\n'npuprof report' reads, or its JSON.");
    g_auto(Sources) sources = {0};
    g_auto(Destination) destination = {0};
    g_auto(GateOptions) gate = {0};
    g_auto(Operand) before = {0};
    g_auto(Operand) after = {0};
    g_autofree char *max_regression = NULL;
    double percent = UNKNOWN;
    const GOptionEntry entries[] = {
        {"max-regression", 0, 0, G_OPTION_ARG_STRING, &max_regression,
         "Exit with 1 if NPU or whole-inference time grew by more than this", "PERCENT"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
    gate_options_add(&gate, context);
    destination_add_options(&destination, context, FORMAT_HTML);
    sources_add_options(&sources, context);
    add_model_options(&before.own_model, &after.own_model, context);
    g_auto(GStrv) files = cli_parse(context, argv, error);
    if (!files || !destination_choose_format(&destination, error) ||
        !check_usage(files, &sources.model, &before, &after, error) ||
        (max_regression && !parse_percent(max_regression, &percent, error)) ||
        !load(&before, BEFORE, &sources, files[BEFORE], error) ||
        !load(&after, AFTER, &sources, files[AFTER], error))
        return STATUS_BAD_INPUT;

    g_autoptr(Diff) diff =
        diff_new((GPtrArray *[]){before.profiles, after.profiles}, (const char **)files, error);
    if (!diff)
        return STATUS_BAD_INPUT;
    diff->checks = checks_new();
    if (max_regression)
        gate_regression(diff, percent);
    if (!gate_options_hold(&gate, after.profiles, diff->checks, error) ||
        !destination_open(&destination, error))
        return STATUS_BAD_INPUT;
    output_diff(&destination.output, diff);
    if (!output_files_commit(error))
        return STATUS_BAD_INPUT;
    return gate_conclude(diff->checks);
}
