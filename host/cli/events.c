#include "base/event_guide.h"
#include "cli/cli.h"
#include "cli/destination.h"
#include "output/event_list.h"

static bool add_guide(GPtrArray *guides, const char *name, GError **error)
{
    struct npu npu;

    if (!npu_parse(name, &npu))
        return fail(error, "'%s' is not an NPU; choose u55, u65 or u85", name);
    g_ptr_array_add(guides, event_guide_new(npu.kind));
    return true;
}

enum status command_events(char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = cli_context(
        "[NPU...]",
        "Lists the events, presets and channels of the u55, u65 or u85, or of all three.");
    g_autoptr(GPtrArray) guides = g_ptr_array_new_with_free_func((GDestroyNotify)event_guide_free);
    g_auto(Destination) destination = {0};

    destination_add_options(&destination, context, FORMAT_MARKDOWN);
    g_auto(GStrv) names = cli_parse(context, argv, error);
    if (!names || !destination_choose_format(&destination, error))
        return STATUS_BAD_INPUT;
    for (char **name = names; *name; name++)
        if (!add_guide(guides, *name, error))
            return STATUS_BAD_INPUT;
    for (enum npu_kind kind = NPU_U55; kind <= NPU_U85 && !names[0]; kind++)
        g_ptr_array_add(guides, event_guide_new(kind));
    if (!destination_open(&destination, error))
        return STATUS_BAD_INPUT;
    output_events(&destination.output, guides);
    return output_files_commit(error) ? STATUS_DONE : STATUS_BAD_INPUT;
}
