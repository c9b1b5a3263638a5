#include "cli/cli.h"
#include "cli/destination.h"
#include "cli/gate_options.h"
#include "cli/sources.h"
#include "explain/fitted_system.h"
#include "output/fitted_config.h"

static bool fit_last_run(const char *path, const GPtrArray *profiles, struct fit *fit,
                         GError **error)
{
    if (!g_str_has_suffix(path, ".ini"))
        return fail(error, "--fit-vela-config %s: Vela takes only a name that ends in .ini", path);
    /* The last run of a log is the warmest, and that of the kit is the mean of all before it. */
    if (fit_system(profiles->pdata[profiles->len - 1], fit, error))
        return true;
    g_prefix_error(error, "--fit-vela-config: ");
    return false;
}

static bool write_outputs(struct destination *destination, const char *ini_path,
                          const GPtrArray *profiles, GError **error)
{
    FILE *ini = NULL;
    struct fit fit;

    if (ini_path && !(fit_last_run(ini_path, profiles, &fit, error) &&
                      (ini = output_files_open(ini_path, error))))
        return false;
    if (!destination_open(destination, error) ||
        !output_report(&destination->output, profiles, error))
        return false;
    if (ini)
        output_fitted_config(ini, &fit);
    return output_files_commit(error);
}

enum status command_report(char **argv, GError **error)
{
    g_autoptr(GOptionContext) context =
        cli_context("FILE...", "Shows where an inference's time went. A FILE is a console log, a "
                               "sample table\nor a JSON report; '-' is standard input.");
    g_auto(Sources) sources = {0};
    g_auto(Destination) destination = {0};
    g_auto(GateOptions) gate = {0};
    g_autoptr(Model) model = NULL;
    g_autofree char *ini_path = NULL;
    const GOptionEntry entries[] = {
        {"fit-vela-config", 0, 0, G_OPTION_ARG_FILENAME, &ini_path,
         "Also write a vela.ini with the measured memory speeds", "INI"},
        {0},
    };

    sources_add_options(&sources, context);
    destination_add_options(&destination, context, FORMAT_MODEL_EXPLORER);
    g_option_context_add_main_entries(context, entries, NULL);
    gate_options_add(&gate, context);
    g_auto(GStrv) files = cli_parse(context, argv, error);
    if (!files || !destination_choose_format(&destination, error))
        return STATUS_BAD_INPUT;
    if (!files[0]) {
        set_error(error, "report needs a file to read; see 'npuprof report --help'");
        return STATUS_BAD_INPUT;
    }
    if (sources.model.model && !(model = model_options_open(&sources.model, error)))
        return STATUS_BAD_INPUT;

    g_autoptr(GPtrArray) profiles = sources_load(&sources, model, files, error);
    if (!profiles)
        return STATUS_BAD_INPUT;
    enum status status = gate_options_check(&gate, profiles, error);
    if (status == STATUS_BAD_INPUT || !write_outputs(&destination, ini_path, profiles, error))
        return STATUS_BAD_INPUT;
    return status;
}
