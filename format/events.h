/* The PMU event table and the presets, for the firmware library and the host alike. */
#ifndef NPUPROF_FORMAT_EVENTS_H
#define NPUPROF_FORMAT_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bits 31:28 of the CONFIG register. */
enum npuprof_product {
    NPUPROF_PRODUCT_U55 = 0,
    NPUPROF_PRODUCT_U65 = 1,
    NPUPROF_PRODUCT_U85 = 2,
};

/* Hardware numbers that are the same on every product. On the U85, port 0 is SRAM and 1 is EXT. */
enum {
    NPUPROF_EVENT_NONE = 0,
    NPUPROF_EVENT_NPU_IDLE = 32,
    NPUPROF_EVENT_NPU_ACTIVE = 35,
    NPUPROF_EVENT_MAC_ACTIVE = 48,
    NPUPROF_EVENT_AO_ACTIVE = 64,
    NPUPROF_EVENT_WD_ACTIVE = 80,
    NPUPROF_EVENT_PORT0_READ_BEATS = 130,
    NPUPROF_EVENT_PORT0_WRITE_BEATS = 135,
    NPUPROF_EVENT_PORT1_READ_BEATS = 386,
    NPUPROF_EVENT_PORT1_WRITE_BEATS = 391,
};

/* PMCAXI_CHAN: bits 3:0 pick a channel; this bit restricts the bus events to it. */
#define NPUPROF_CHANNEL_MASK 0xfu
#define NPUPROF_CHANNEL_RESTRICT 0x400u
/* Its bits 9:8 pick the count of transactions under way whose latency is watched. */
#define NPUPROF_LATENCY_SELECT_SHIFT 8
#define NPUPROF_LATENCY_SELECT_MASK (3u << NPUPROF_LATENCY_SELECT_SHIFT)
/* After a latency event's channel, for the external port: AXI_LATENCY_64:weights:external. */
#define NPUPROF_EXTERNAL_SUFFIX ":external"
/* Between an event and its channel, as in AXI1_RD_DATA_BEAT_RECEIVED:weights. */
#define NPUPROF_CHANNEL_SEPARATOR ':'

enum npuprof_unit {
    NPUPROF_UNIT_NONE,
    NPUPROF_UNIT_CYCLES,
    NPUPROF_UNIT_PORT_CYCLES, /* summed over a U85's ports */
    NPUPROF_UNIT_BEATS,
    NPUPROF_UNIT_TRANSACTIONS,
    NPUPROF_UNIT_TRANSFERS,
    NPUPROF_UNIT_EVENTS,
};

struct npuprof_event {
    const char *name; /* without ETHOSU_PMU_ */
    uint16_t number;
    uint8_t unit; /* enum npuprof_unit */
};

/* A choice is what to count: a hardware number with, above it, its channel plus one, or 0 for all
 * channels. Above that, a latency event has a bit for the external port. */
#define NPUPROF_EVENT_NUMBER_BITS 10
#define NPUPROF_EVENT_NUMBER_MASK ((1u << NPUPROF_EVENT_NUMBER_BITS) - 1)
#define NPUPROF_CHOICE(number, channel) ((number) | ((channel) + 1) << NPUPROF_EVENT_NUMBER_BITS)
#define NPUPROF_ALL_CHANNELS (-1)
#define NPUPROF_CHOICE_EXTERNAL 0x4000u

static inline uint16_t npuprof_choice_number(uint16_t choice)
{
    return choice & NPUPROF_EVENT_NUMBER_MASK;
}

static inline int npuprof_choice_channel(uint16_t choice)
{
    return (int)(choice >> NPUPROF_EVENT_NUMBER_BITS & NPUPROF_CHANNEL_MASK) - 1;
}

struct npuprof_preset {
    const char *name;
    /* By product, and ended by NPUPROF_EVENT_NONE; NULL for every event. */
    const uint16_t *choices[NPUPROF_PRODUCT_U85 + 1];
};

/* The product's events, in the order of Arm's driver 1.0.0. A NULL name ends the list. */
const struct npuprof_event *npuprof_events(enum npuprof_product product);

/* Finds an event by the first `length` characters of `name`, in any letter case and with or
 * without ETHOSU_PMU_. NULL if the product lacks it. */
const struct npuprof_event *npuprof_event_named(enum npuprof_product product, const char *name,
                                                size_t length);

/* NULL if the product lacks it. */
const struct npuprof_event *npuprof_event_numbered(enum npuprof_product product, unsigned number);

/* A NULL name ends the list. */
extern const struct npuprof_preset npuprof_presets[];
const struct npuprof_preset *npuprof_preset_named(const char *name, size_t length);

/* NULL, or -1, if the product lacks the channel. */
const char *npuprof_channel_name(enum npuprof_product product, unsigned channel);
int npuprof_channel_named(enum npuprof_product product, const char *name, size_t length);

/* Whether the first `length` characters of `name` are NPUPROF_EXTERNAL_SUFFIX, in any case. */
bool npuprof_is_external_suffix(const char *name, size_t length);

bool npuprof_event_is_latency(uint16_t number);

/* Whether PMCAXI_CHAN bears on the event. */
bool npuprof_event_has_channel(uint16_t number);

#ifdef __cplusplus
}
#endif

#endif
