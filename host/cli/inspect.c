#include "output/inspect/inspect.h"
#include "cli/cli.h"
#include "cli/destination.h"
#include "cli/sources.h"

static bool check_usage(char **files, bool both_depths, GError **error)
{
    if (g_strv_length(files) != 1)
        return fail(error, "inspect takes one model; see 'npuprof inspect --help'");
    return !both_depths || fail(error, "give --layers or --disassemble, not both");
}

enum status command_inspect(char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = cli_context(
        "MODEL", "Shows what a compiled model asks of the NPU. MODEL is Vela's .tflite or .npz,\n"
                 "an ExecuTorch .pte, a driver payload, or one of them as a C array.");
    g_auto(ModelOptions) options = {0};
    g_auto(Destination) destination = {0};
    gboolean layers = FALSE, disassemble = FALSE;
    const GOptionEntry entries[] = {
        {"layers", 0, 0, G_OPTION_ARG_NONE, &layers, "List layers only, not each operation", NULL},
        {"disassemble", 0, 0, G_OPTION_ARG_NONE, &disassemble, "List every command of the streams",
         NULL},
        {0},
    };

    model_options_add(&options, context);
    g_option_context_add_main_entries(context, entries, NULL);
    destination_add_options(&destination, context, FORMAT_MARKDOWN);
    g_auto(GStrv) files = cli_parse(context, argv, error);
    if (!files || !destination_choose_format(&destination, error) ||
        !check_usage(files, layers && disassemble, error))
        return STATUS_BAD_INPUT;
    options.model = g_strdup(files[0]);
    g_autoptr(Model) model = model_options_open(&options, error);
    if (!model || !destination_open(&destination, error))
        return STATUS_BAD_INPUT;

    g_autoptr(Inventory) inventory = inventory_new(model);
    output_inventory(&destination.output, inventory,
                     disassemble ? INSPECT_COMMANDS
                     : layers    ? INSPECT_LAYERS
                                 : INSPECT_OPERATIONS);
    return output_files_commit(error) ? STATUS_DONE : STATUS_BAD_INPUT;
}
