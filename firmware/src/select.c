/* Turns a list of event names and presets into choices. */
#include "internal.h"

#define MAX_EVENTS 256

struct selection {
    enum npuprof_product product;
    uint32_t count;
    uint16_t choices[MAX_EVENTS];
};

static bool is_separator(char character)
{
    return character == ',' || character == ' ' || character == '\t';
}

static int choose(struct selection *selection, uint32_t choice)
{
    /* NO_EVENT holds a place, for programs that print counters by position. */
    for (uint32_t i = 0; choice != NPUPROF_EVENT_NONE && i < selection->count; i++)
        if (selection->choices[i] == choice)
            return 0;
    if (selection->count == MAX_EVENTS)
        return NPUPROF_ERROR_FULL;
    selection->choices[selection->count++] = (uint16_t)choice;
    return 0;
}

/* Where the part of a name that begins at `start` ends. */
static size_t part_end(const char *name, size_t start, size_t length)
{
    while (start < length && name[start] != NPUPROF_CHANNEL_SEPARATOR)
        start++;
    return start;
}

static int choose_event(struct selection *selection, const char *name, size_t length)
{
    size_t event_end = part_end(name, 0, length);
    const struct npuprof_event *event = npuprof_event_named(selection->product, name, event_end);

    if (!event)
        return NPUPROF_ERROR_EVENT;
    if (event_end == length)
        return choose(selection, event->number);

    size_t channel_end = part_end(name, event_end + 1, length);
    int channel = npuprof_channel_named(selection->product, name + event_end + 1,
                                        channel_end - event_end - 1);
    if (channel < 0 || !npuprof_event_has_channel(event->number))
        return NPUPROF_ERROR_EVENT;
    if (channel_end == length)
        return choose(selection, NPUPROF_CHOICE(event->number, channel));
    if (!npuprof_event_is_latency(event->number) ||
        !npuprof_is_external_suffix(name + channel_end, length - channel_end))
        return NPUPROF_ERROR_EVENT;
    return choose(selection, NPUPROF_CHOICE(event->number, channel) | NPUPROF_CHOICE_EXTERNAL);
}

static int choose_preset(struct selection *selection, const struct npuprof_preset *preset)
{
    const uint16_t *choice = preset->choices[selection->product];
    int result = 0;

    if (choice) {
        for (; *choice != NPUPROF_EVENT_NONE && result == 0; choice++)
            result = choose(selection, *choice);
    } else {
        for (const struct npuprof_event *event = npuprof_events(selection->product);
             event->name && result == 0; event++)
            result = choose(selection, event->number);
    }
    return result;
}

static int choose_list(struct selection *selection, const char *list)
{
    int result = 0;

    while (*list && result == 0) {
        size_t length = 0;

        while (list[length] && !is_separator(list[length]))
            length++;
        const struct npuprof_preset *preset = npuprof_preset_named(list, length);
        if (preset)
            result = choose_preset(selection, preset);
        else if (length)
            result = choose_event(selection, list, length);
        list += length ? length : 1;
    }
    return result;
}

int npuprof_select_events(struct npuprof *profiler, const char *list)
{
    struct selection selection;

    if (!profiler->stream)
        return NPUPROF_ERROR_CONFIG;
    selection.product = product_of(profiler);
    selection.count = 0;
    int result = list ? choose_list(&selection, list) : 0;
    if (result < 0)
        return result;
    if (selection.count > 0)
        return npuprof_select_choices(profiler, selection.choices, selection.count);

    /* Whoever chose nothing gets what the buffer has room for. */
    choose_list(&selection, "default");
    result = npuprof_select_choices(profiler, selection.choices, selection.count);
    if (result != NPUPROF_ERROR_FULL)
        return result;
    selection.count = 0;
    choose_list(&selection, "basic");
    return npuprof_select_choices(profiler, selection.choices, selection.count);
}
