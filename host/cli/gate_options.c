#include "cli/gate_options.h"

#include "base/files_read.h"
#include "gate/gate.h"
#include "settings/budget_file.h"

void gate_options_add(struct gate_options *options, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &options->budget,
         "Exit with 1 unless every limit in this file (layer,metric,max) is kept", "CSV"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

bool gate_options_hold(const struct gate_options *options, const GPtrArray *profiles,
                       GPtrArray *checks, GError **error)
{
    if (!options->budget)
        return true;
    files_read_add(options->budget);
    g_autoptr(GPtrArray) budget = budget_read(options->budget, error);
    if (!budget)
        return false;
    gate_budget(budget, profiles, checks);
    return true;
}

enum status gate_conclude(const GPtrArray *checks)
{
    for (guint i = 0; i < checks->len; i++) {
        const struct check *check = checks->pdata[i];

        if (check->result != CHECK_PASSED)
            cli_say("gate failed: %s", check->message);
    }
    return checks_passed(checks) ? STATUS_DONE : STATUS_GATE_FAILED;
}

enum status gate_options_check(const struct gate_options *options, GPtrArray *profiles,
                               GError **error)
{
    g_autoptr(GPtrArray) checks = checks_new();

    if (!gate_options_hold(options, profiles, checks, error))
        return STATUS_BAD_INPUT;
    if (checks->len)
        gate_record(checks, profiles);
    return gate_conclude(checks);
}

void gate_options_clear(struct gate_options *options)
{
    g_free(options->budget);
}
