/* What the NPU model counts, and how each PMU event is made from that.
 *
 * Every event is a plain sum of quantities, so the parts of a job add up to the job exactly. */
#ifndef BOARD_NPU_COUNTS_H
#define BOARD_NPU_COUNTS_H

#include "npu/system.h"

enum bus_quantity {
    BUS_BEATS,
    BUS_TRANSACTIONS,
    BUS_STALLS,       /* for want of speed */
    BUS_LIMIT_STALLS, /* at the limit on transactions */
    BUS_QUANTITIES,
};

enum quantity {
    COUNT_ACTIVE,
    COUNT_IDLE,
    COUNT_BLOCKDEP,
    COUNT_MAC_8, /* by the size of the input's elements */
    COUNT_MAC_16,
    COUNT_MAC_32,
    COUNT_DOT_PRODUCTS,
    COUNT_MAC_WAITS_FOR_WEIGHTS,
    COUNT_MAC_WAITS_FOR_INPUT,
    COUNT_MAC_WAITS_FOR_OUTPUT,
    COUNT_AO_8, /* by the size of the output's */
    COUNT_AO_16,
    COUNT_AO_32,
    COUNT_AO_WAITS_FOR_MACS,
    COUNT_AO_WAITS_FOR_INPUT,
    COUNT_AO_WAITS_FOR_SCALES,
    COUNT_AO_WAITS_FOR_OUTPUT,
    COUNT_WD,
    COUNT_WD_WAITS_FOR_STREAM,
    COUNT_WD_WAITS_FOR_MACS,
    COUNT_WD_WORDS,
    COUNT_WD_BLOCKS,
    COUNT_BUS, /* see bus_quantity() */
    QUANTITY_COUNT = COUNT_BUS + PORT_COUNT * CHANNEL_COUNT * BUS_QUANTITIES,
};

/* Traffic is spread evenly over a memory's ports, and these count it for one of them. */
static inline unsigned bus_quantity(unsigned port, unsigned channel, enum bus_quantity what)
{
    return COUNT_BUS + (port * CHANNEL_COUNT + channel) * BUS_QUANTITIES + what;
}

struct counts {
    uint64_t of[QUANTITY_COUNT];
};

struct formula {
    unsigned factor;
    unsigned length;
    uint8_t quantities[CHANNEL_COUNT];
};

/* For a hardware event number and a value of PMCAXI_CHAN. Empty if the NPU lacks the event. */
struct formula event_formula(const struct npu_system *system, unsigned number,
                             uint32_t channel_select);

uint64_t formula_value(const struct formula *formula, const struct counts *counts);

/* sum += more - less; `less` may be NULL. */
void counts_add(struct counts *sum, const struct counts *more, const struct counts *less);

#endif
