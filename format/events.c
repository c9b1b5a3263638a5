#include "events.h"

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

/* So that presets name their events, and yet no name is stored twice. */
enum {
#define EVENT(name, number, unit, status) U55_##name = (number),
#include "events_u55.def"
#undef EVENT
#define EVENT(name, number, unit, status) U85_##name = (number),
#include "events_u85.def"
#undef EVENT
};

enum channel {
    COMMANDS = 0,
    IFM = 1,
    WEIGHTS = 2,
    SCALES = 3,
    DMA_READ = 4,
    IFM_STREAM = 5, /* U85 */
    DMA_INDEX = 6,  /* U85 */
    OFM = 8,
    DMA_WRITE = 9,
    CHANNEL_COUNT,
};

static const char *const channel_names[CHANNEL_COUNT] = {
    [COMMANDS] = "commands",   [IFM] = "ifm",           [WEIGHTS] = "weights",
    [SCALES] = "scales",       [DMA_READ] = "dma_read", [IFM_STREAM] = "ifm_stream",
    [DMA_INDEX] = "dma_index", [OFM] = "ofm",           [DMA_WRITE] = "dma_write",
};

/* These have the same numbers on every product. A U55's second port only reads. */
enum {
    READS_0 = NPUPROF_EVENT_PORT0_READ_BEATS,
    READS_1 = NPUPROF_EVENT_PORT1_READ_BEATS,
    WRITES_0 = NPUPROF_EVENT_PORT0_WRITE_BEATS,
    WRITES_1 = NPUPROF_EVENT_PORT1_WRITE_BEATS,
    /* Write beats do not follow the channel filter, but write transactions do. */
    BURSTS_0 = U55_AXI0_WR_TRANS_ACCEPTED,
    BURSTS_1 = U55_AXI1_WR_TRANS_ACCEPTED,
};

/* clang-format off */
#define COMPUTE NPUPROF_EVENT_MAC_ACTIVE, NPUPROF_EVENT_AO_ACTIVE, NPUPROF_EVENT_WD_ACTIVE
#define U55_MEMORY READS_0, WRITES_0, READS_1
#define MEMORY READS_0, WRITES_0, READS_1, WRITES_1
#define U55_STALLS                                                                                 \
    U55_MAC_STALLED_BY_WD, U55_MAC_STALLED_BY_IB, U55_MAC_STALLED_BY_ACC, U55_WD_STALLED_BY_WS,    \
    U55_AO_STALLED_BY_OB, U55_AO_STALLED_BY_IB, U55_CC_STALLED_ON_BLOCKDEP,                        \
    U55_AXI0_WR_DATA_BEAT_STALLED, U55_AXI0_RD_TRAN_REQ_STALLED, U55_AXI0_RD_STALL_LIMIT,          \
    U55_AXI1_RD_TRAN_REQ_STALLED, U55_AXI1_RD_STALL_LIMIT
#define U85_STALLS                                                                                 \
    U85_MAC_STALLED_BY_W, U85_MAC_STALLED_BY_IB, U85_MAC_STALLED_BY_ACC,                           \
    U85_WD_STALLED_BY_WS_SC0, U85_AO_STALLED_BY_OB, U85_CC_STALLED_ON_BLOCKDEP,                    \
    U85_SRAM_WR_DATA_BEAT_STALLED, U85_EXT_WR_DATA_BEAT_STALLED,                                   \
    U85_SRAM_RD_TRAN_REQ_STALLED, U85_SRAM_RD_STALL_LIMIT,                                         \
    U85_EXT_RD_TRAN_REQ_STALLED, U85_EXT_RD_STALL_LIMIT

/* The default is what a breakdown needs. Its first turn is the basic preset. */
#define U55_BASIC NPUPROF_EVENT_MAC_ACTIVE, READS_0, READS_1
#define U85_BASIC U55_BASIC, WRITES_0, WRITES_1, NPUPROF_EVENT_AO_ACTIVE, NPUPROF_EVENT_WD_ACTIVE
#define U55_DEFAULT                                                                                \
    U55_BASIC, NPUPROF_EVENT_AO_ACTIVE, U55_MAC_STALLED_BY_WD, U55_MAC_STALLED_BY_IB,              \
    U55_CC_STALLED_ON_BLOCKDEP, WRITES_0, U55_AXI1_RD_TRAN_REQ_STALLED
#define LATENCIES(watched)                                                                         \
    U55_AXI_LATENCY_ANY | (watched), U55_AXI_LATENCY_32 | (watched),                               \
    U55_AXI_LATENCY_64 | (watched), U55_AXI_LATENCY_128 | (watched),                               \
    U55_AXI_LATENCY_256 | (watched), U55_AXI_LATENCY_512 | (watched),                              \
    U55_AXI_LATENCY_1024 | (watched)

#define READS_OF(channel) NPUPROF_CHOICE(READS_0, channel), NPUPROF_CHOICE(READS_1, channel)
#define WRITES_OF(channel) NPUPROF_CHOICE(BURSTS_0, channel), NPUPROF_CHOICE(BURSTS_1, channel)
#define READS_BY_CHANNEL                                                                           \
    READS_OF(WEIGHTS), READS_OF(SCALES), READS_OF(IFM), READS_OF(COMMANDS), READS_OF(DMA_READ)

#define CHOICES(name, ...) static const uint16_t name[] = {__VA_ARGS__, NPUPROF_EVENT_NONE}
CHOICES(u55_basic, U55_BASIC);
CHOICES(u85_basic, U85_BASIC);
CHOICES(u55_default, U55_DEFAULT);
CHOICES(u65_default, U55_DEFAULT, WRITES_1, U55_AXI1_WR_DATA_BEAT_STALLED, NPUPROF_EVENT_WD_ACTIVE);
CHOICES(u85_default, U85_BASIC, U85_MAC_STALLED_BY_W, U85_MAC_STALLED_BY_IB,
        U85_CC_STALLED_ON_BLOCKDEP, U85_EXT_RD_TRAN_REQ_STALLED, U85_EXT_WR_DATA_BEAT_STALLED,
        U85_EXT_RD_STALL_LIMIT, U85_SRAM_RD_TRAN_REQ_STALLED);
CHOICES(latency, LATENCIES(NPUPROF_CHOICE(0, COMMANDS) | NPUPROF_CHOICE_EXTERNAL),
        LATENCIES(NPUPROF_CHOICE(0, IFM)));
CHOICES(u55_memory, U55_MEMORY);
CHOICES(memory, MEMORY);
CHOICES(compute, COMPUTE);
CHOICES(u55_stalls, U55_STALLS);
CHOICES(u85_stalls, U85_STALLS);
CHOICES(u55_bottleneck, COMPUTE, U55_MEMORY, U55_STALLS);
CHOICES(u65_bottleneck, COMPUTE, MEMORY, U55_STALLS);
CHOICES(u85_bottleneck, COMPUTE, MEMORY, U85_STALLS);
CHOICES(u55_channels, READS_BY_CHANNEL, NPUPROF_CHOICE(BURSTS_0, OFM),
        NPUPROF_CHOICE(BURSTS_0, DMA_WRITE));
CHOICES(u65_channels, READS_BY_CHANNEL, WRITES_OF(OFM), WRITES_OF(DMA_WRITE));
CHOICES(u85_channels, READS_BY_CHANNEL, WRITES_OF(OFM), WRITES_OF(DMA_WRITE), READS_OF(IFM_STREAM));
/* clang-format on */

const struct npuprof_preset npuprof_presets[] = {
    {"default", {u55_default, u65_default, u85_default}},
    {"basic", {u55_basic, u55_basic, u85_basic}},
    {"memory", {u55_memory, memory, memory}},
    {"compute", {compute, compute, compute}},
    {"stalls", {u55_stalls, u55_stalls, u85_stalls}},
    {"bottleneck", {u55_bottleneck, u65_bottleneck, u85_bottleneck}},
    {"channels", {u55_channels, u65_channels, u85_channels}},
    {"latency", {latency, latency, latency}},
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
    bool is_u85_only = channel == IFM_STREAM || channel == DMA_INDEX;

    if (channel >= CHANNEL_COUNT || (is_u85_only && product != NPUPROF_PRODUCT_U85))
        return NULL;
    return channel_names[channel];
}

int npuprof_channel_named(enum npuprof_product product, const char *name, size_t length)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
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
    return number >= U55_AXI_LATENCY_ANY && number <= U55_AXI_LATENCY_1024;
}

bool npuprof_event_has_channel(uint16_t number)
{
    /* ECC events are numbered among the bus's, but are not about the bus. */
    bool is_ecc = (number >= U85_ECC_DMA && number <= U85_ECC_AO_LUT) || number == U55_ECC_SB1;

    return number >= U55_AXI0_RD_TRANS_ACCEPTED && !is_ecc;
}
