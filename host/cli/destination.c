#include "cli/destination.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *ending;
} formats_known[] = {
    [FORMAT_TABLE] = {"table", NULL},
    [FORMAT_JSON] = {"json", ".json"},
    [FORMAT_CSV] = {"csv", ".csv"},
    [FORMAT_MARKDOWN] = {"markdown", ".md"},
    [FORMAT_HTML] = {"html", ".html"},
    [FORMAT_PERFETTO] = {"perfetto", NULL},
    [FORMAT_MODEL_EXPLORER] = {"model-explorer", NULL},
};

/* "table, json or csv", interned because GLib does not copy an option's help. */
static const char *list_formats(enum format last)
{
    g_autoptr(GString) list = g_string_new(formats_known[FORMAT_TABLE].name);

    for (enum format format = FORMAT_TABLE + 1; format <= last; format++)
        g_string_append_printf(list, "%s%s", format < last ? ", " : " or ",
                               formats_known[format].name);
    return g_intern_string(list->str);
}

void destination_add_options(struct destination *destination, GOptionContext *context,
                             enum format last_format)
{
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_STRING, &destination->format_name,
         list_formats(last_format), "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &destination->path,
         "Write to FILE; without --format, its ending picks the format", "FILE"},
        {0},
    };

    destination->last_format = last_format;
    g_option_context_add_main_entries(context, entries, NULL);
}

bool destination_choose_format(struct destination *destination, GError **error)
{
    const char *name = destination->format_name;
    const char *offered = list_formats(destination->last_format);
    const char *dot = destination->path ? strrchr(destination->path, '.') : NULL;

    for (enum format format = 0; format < G_N_ELEMENTS(formats_known); format++) {
        const char *ending = formats_known[format].ending;

        if (name ? g_ascii_strcasecmp(name, formats_known[format].name) == 0
                 : ending && dot && g_ascii_strcasecmp(dot, ending) == 0) {
            destination->output.format = format;
            return format <= destination->last_format ||
                   fail(error, "this command writes %s, not %s", offered,
                        formats_known[format].name);
        }
    }
    return !name || fail(error, "--format %s: expected %s", name, offered);
}

bool destination_open(struct destination *destination, GError **error)
{
    struct output *output = &destination->output;
    const char *no_colour = g_getenv("NO_COLOR");
    struct winsize size;

    output->columns = 80;
    output->file = output_files_open(destination->path, error);
    if (output->file != stdout || !isatty(STDOUT_FILENO))
        return output->file != NULL;
    output->colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        output->columns = MAX(output->columns, size.ws_col);
    return true;
}

void destination_clear(struct destination *destination)
{
    g_free(destination->path);
    g_free(destination->format_name);
}
