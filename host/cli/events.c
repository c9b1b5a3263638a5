#include "base/event_guide.h"
#include "cli/cli.h"
#include "cli/destination.h"
#include "output/event_list.h"

static enum status run(const char *const *names, struct output *output, GError **error)
{
    static const char *const all[] = {"u55", "u65", "u85", NULL};
    g_autoptr(GPtrArray) guides = g_ptr_array_new_with_free_func((GDestroyNotify)event_guide_free);

    for (const char *const *name = names[0] ? names : all; *name; name++) {
        struct npu npu;

        if (!npu_parse(*name, &npu)) {
            set_error(error, "'%s' is not an NPU; choose u55, u65 or u85", *name);
            return STATUS_BAD_INPUT;
        }
        g_ptr_array_add(guides, event_guide_new(npu.kind));
    }
    if (!destination_open(output, error))
        return STATUS_BAD_INPUT;
    output_events(output, guides);
    return output_files_commit(error) ? STATUS_DONE : STATUS_BAD_INPUT;
}

const struct subcommand events_command = {
    .name = "events",
    .purpose = "List an NPU's events and presets",
    .usage = "[NPU...]",
    .summary = "Lists the events, presets and channels of the u55, u65 or u85, or of all three.",
    .last_format = FORMAT_MARKDOWN,
    .run = run,
};
