/* Turns a list of event names and presets into turns. */
#include "internal.h"

#define MAX_TURNS UINT8_MAX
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

static int choose_event(struct selection *selection, const char *name, size_t length)
{
    size_t event_length = 0;
    int channel = NPUPROF_ALL_CHANNELS;

    while (event_length < length && name[event_length] != NPUPROF_CHANNEL_SEPARATOR)
        event_length++;
    const struct npuprof_event *event = npuprof_event_named(selection->product, name, event_length);
    if (!event)
        return NPUPROF_ERROR_EVENT;
    if (event_length < length) {
        channel = npuprof_channel_named(selection->product, name + event_length + 1,
                                        length - event_length - 1);
        if (channel < 0 || !npuprof_event_has_channel(event->number))
            return NPUPROF_ERROR_EVENT;
    }
    return choose(selection, NPUPROF_CHOICE(event->number, channel));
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

/* How many choices from `first` on can be counted together: one register picks the channel. */
static uint32_t turn_length(const struct selection *selection, uint32_t first, uint32_t limit)
{
    uint32_t length = 1;

    while (length < limit && first + length < selection->count &&
           npuprof_choice_channel(selection->choices[first + length]) ==
               npuprof_choice_channel(selection->choices[first]))
        length++;
    return length;
}

static void fill_turn(struct npuprof_turn *turn, const uint16_t *choices, uint32_t count,
                      uint32_t counters)
{
    int channel = npuprof_choice_channel(choices[0]);
    uint32_t idle = count < counters ? counters - 1 : NPUPROF_NO_IDLE_COUNTER;

    npuprof_zero(turn, sizeof *turn);
    turn->count = (uint8_t)count;
    if (channel != NPUPROF_ALL_CHANNELS)
        turn->channel = (uint16_t)((uint32_t)channel | NPUPROF_CHANNEL_RESTRICT);
    for (uint32_t i = 0; i < count; i++) {
        turn->events[i] = npuprof_choice_number(choices[i]);
        if (choices[i] == NPUPROF_EVENT_NPU_IDLE)
            idle = i;
    }
    turn->idle_counter = (uint8_t)idle;
    if (idle == NPUPROF_NO_IDLE_COUNTER)
        turn->cycles_config = NPUPROF_EVENT_NPU_ACTIVE | NPUPROF_EVENT_NPU_IDLE
                                                             << PMU_STOP_EVENT_SHIFT;
    else
        turn->events[idle] = NPUPROF_EVENT_NPU_IDLE;
}

/* Returns the number of turns, and fills them in if `turns` is not NULL. */
static uint32_t plan_turns(const struct selection *selection, uint32_t counters,
                           struct npuprof_turn *turns)
{
    bool fits = turn_length(selection, 0, counters) == selection->count;
    uint32_t planned = 0;

    for (uint32_t first = 0; first < selection->count; planned++) {
        uint32_t length = turn_length(selection, first, fits ? counters : counters - 1);

        if (turns)
            fill_turn(&turns[planned], &selection->choices[first], length, counters);
        first += length;
    }
    return planned;
}

int npuprof_select_events(struct npuprof *profiler, const char *list)
{
    struct selection selection;

    if (!profiler->stream)
        return NPUPROF_ERROR_CONFIG;
    selection.product = product_of(profiler);
    selection.count = 0;
    int result = list ? choose_list(&selection, list) : 0;
    if (result == 0 && selection.count == 0)
        result = choose_list(&selection, "default");
    if (result < 0)
        return result;

    uint32_t turns = plan_turns(&selection, profiler->counters, NULL);
    result = turns <= MAX_TURNS ? npuprof_claim(profiler) : NPUPROF_ERROR_FULL;
    if (result < 0)
        return result;
    result = npuprof_lay_out(profiler, profiler->config.mode, turns);
    if (result == 0) {
        npuprof_forget_run(profiler);
        result = (int)plan_turns(&selection, profiler->counters, first_turn(profiler));
        if (profiler->pmu)
            use_turn(profiler, 0);
        if (turns > 1 || profiler->turn->cycles_config)
            profiler->hooks = &npuprof_rotation;
    }
    release(profiler);
    return result;
}
