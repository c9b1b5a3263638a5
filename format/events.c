#include "event_lists.h"

#define EVENT(name, number, unit, status) {#name, number, NPUPROF_UNIT_##unit},
static const struct npuprof_event u55_events[] = {
#include "events_u55.def"
    {NULL, 0, 0},
};
static const struct npuprof_event u85_events[] = {
#include "events_u85.def"
    {NULL, 0, 0},
};
#undef EVENT

static const char *const channel_names[NPUPROF_CHANNEL_COUNT] = {
    [NPUPROF_CHANNEL_COMMANDS] = "commands",   [NPUPROF_CHANNEL_IFM] = "ifm",
    [NPUPROF_CHANNEL_WEIGHTS] = "weights",     [NPUPROF_CHANNEL_SCALES] = "scales",
    [NPUPROF_CHANNEL_DMA_READ] = "dma_read",   [NPUPROF_CHANNEL_IFM_STREAM] = "ifm_stream",
    [NPUPROF_CHANNEL_DMA_INDEX] = "dma_index", [NPUPROF_CHANNEL_OFM] = "ofm",
    [NPUPROF_CHANNEL_DMA_WRITE] = "dma_write",
};

/* clang-format off */
#define NPUPROF_COUNT_ON(family, name, channel) NPUPROF_CHOICE_OF(family, name, channel),
#define CHOICES(list) (const uint16_t[]){list NPUPROF_EVENT_NONE}
#define PRESET(name) \
    {CHOICES(NPUPROF_U55_PRESET_##name), CHOICES(NPUPROF_U65_PRESET_##name), \
     CHOICES(NPUPROF_U85_PRESET_##name)}

/* These have the same numbers on every product. */
#define LATENCIES(watched) \
    NPUPROF_U55_AXI_LATENCY_ANY | (watched), NPUPROF_U55_AXI_LATENCY_32 | (watched), \
    NPUPROF_U55_AXI_LATENCY_64 | (watched), NPUPROF_U55_AXI_LATENCY_128 | (watched), \
    NPUPROF_U55_AXI_LATENCY_256 | (watched), NPUPROF_U55_AXI_LATENCY_512 | (watched), \
    NPUPROF_U55_AXI_LATENCY_1024 | (watched)
/* clang-format on */

static const uint16_t latency_choices[] = {
    LATENCIES(NPUPROF_CHOICE(0, NPUPROF_CHANNEL_COMMANDS) | NPUPROF_CHOICE_EXTERNAL),
    LATENCIES(NPUPROF_CHOICE(0, NPUPROF_CHANNEL_IFM)),
    NPUPROF_EVENT_NONE,
};

const struct npuprof_preset npuprof_presets[] = {
    {"default", PRESET(DEFAULT)},
    {"basic", PRESET(BASIC)},
    {"memory", PRESET(MEMORY)},
    {"compute", PRESET(COMPUTE)},
    {"stalls", PRESET(STALLS)},
    {"bottleneck", PRESET(BOTTLENECK)},
    {"channels", PRESET(CHANNELS)},
    {"latency", {latency_choices, latency_choices, latency_choices}},
    {"all", {NULL, NULL, NULL}},
    {NULL, {NULL, NULL, NULL}},
};

static int upper(int letter)
{
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

static bool same_name(const char *known, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!known[i] || upper(known[i]) != upper(name[i]))
            return false;
    return !known[length];
}

const struct npuprof_event *npuprof_events(enum npuprof_product product)
{
    return product == NPUPROF_PRODUCT_U85 ? u85_events : u55_events;
}

const struct npuprof_event *npuprof_event_named(enum npuprof_product product, const char *name,
                                                size_t length)
{
    static const char prefix[] = "ETHOSU_PMU_";
    const size_t prefix_length = sizeof prefix - 1;

    if (length > prefix_length && same_name(prefix, name, prefix_length)) {
        name += prefix_length;
        length -= prefix_length;
    }
    for (const struct npuprof_event *event = npuprof_events(product); event->name; event++)
        if (same_name(event->name, name, length))
            return event;
    return NULL;
}

const struct npuprof_event *npuprof_event_numbered(enum npuprof_product product, unsigned number)
{
    for (const struct npuprof_event *event = npuprof_events(product); event->name; event++)
        if (event->number == number)
            return event;
    return NULL;
}

const struct npuprof_preset *npuprof_preset_named(const char *name, size_t length)
{
    for (const struct npuprof_preset *preset = npuprof_presets; preset->name; preset++)
        if (same_name(preset->name, name, length))
            return preset;
    return NULL;
}

const char *npuprof_channel_name(enum npuprof_product product, unsigned channel)
{
    bool is_u85_only =
        channel == NPUPROF_CHANNEL_IFM_STREAM || channel == NPUPROF_CHANNEL_DMA_INDEX;

    if (channel >= NPUPROF_CHANNEL_COUNT || (is_u85_only && product != NPUPROF_PRODUCT_U85))
        return NULL;
    return channel_names[channel];
}

int npuprof_channel_named(enum npuprof_product product, const char *name, size_t length)
{
    for (unsigned channel = 0; channel < NPUPROF_CHANNEL_COUNT; channel++) {
        const char *known = npuprof_channel_name(product, channel);

        if (known && same_name(known, name, length))
            return (int)channel;
    }
    return -1;
}

bool npuprof_is_external_suffix(const char *name, size_t length)
{
    return same_name(NPUPROF_EXTERNAL_SUFFIX, name, length);
}

bool npuprof_event_is_latency(uint16_t number)
{
    return number >= NPUPROF_U55_AXI_LATENCY_ANY && number <= NPUPROF_U55_AXI_LATENCY_1024;
}

bool npuprof_event_has_channel(uint16_t number)
{
    /* ECC events are numbered among the bus's, but are not about the bus. */
    bool is_ecc = (number >= NPUPROF_U85_ECC_DMA && number <= NPUPROF_U85_ECC_AO_LUT) ||
                  number == NPUPROF_U55_ECC_SB1;

    return number >= NPUPROF_U55_AXI0_RD_TRANS_ACCEPTED && !is_ecc;
}
