#include "npu/counts.h"

#include <stdlib.h>

#define OF(name) (1u << COUNT_##name)

/* The first pattern that matches an event's name gives its quantities. */
static const struct {
    const char *pattern;
    uint32_t quantities;
} unit_events[] = {
    {"CYCLE", OF(ACTIVE) | OF(IDLE)},
    {"NPU_ACTIVE", OF(ACTIVE)},
    {"NPU_IDLE", OF(IDLE)},
    {"CC_STALLED_ON_BLOCKDEP", OF(BLOCKDEP)},
    {"MAC_ACTIVE", OF(MAC_8) | OF(MAC_16) | OF(MAC_32)},
    {"MAC_ACTIVE_8BIT", OF(MAC_8)},
    {"MAC_ACTIVE_16BIT", OF(MAC_16)},
    {"MAC_ACTIVE_32BIT", OF(MAC_32)},
    {"MAC_DPU_ACTIVE", OF(DOT_PRODUCTS)},
    {"MAC_STALLED_BY_W*_ACC", OF(MAC_WAITS_FOR_WEIGHTS) | OF(MAC_WAITS_FOR_OUTPUT)},
    {"MAC_STALLED_BY_W*", OF(MAC_WAITS_FOR_WEIGHTS)},
    {"MAC_STALLED_BY_ACC", OF(MAC_WAITS_FOR_OUTPUT)},
    {"MAC_STALLED_BY_IB", OF(MAC_WAITS_FOR_INPUT)},
    {"AO_ACTIVE", OF(AO_8) | OF(AO_16) | OF(AO_32)},
    {"AO_ACTIVE_8BIT", OF(AO_8)},
    {"AO_ACTIVE_16BIT", OF(AO_16)},
    {"AO_STALLED_BY_OB", OF(AO_WAITS_FOR_OUTPUT)},
    {"AO_STALLED_BY_*OB", OF(AO_WAITS_FOR_SCALES) | OF(AO_WAITS_FOR_OUTPUT)},
    {"AO_STALLED_BY_OFMP", OF(AO_WAITS_FOR_SCALES)},
    {"AO_STALLED_BY_BS", OF(AO_WAITS_FOR_SCALES)},
    {"AO_STALLED_BY_A*_?B", OF(AO_WAITS_FOR_MACS) | OF(AO_WAITS_FOR_INPUT)},
    {"AO_STALLED_BY_A*", OF(AO_WAITS_FOR_MACS)},
    {"AO_STALLED_BY_?B", OF(AO_WAITS_FOR_INPUT)},
    {"WD_ACTIVE", OF(WD)},
    {"WD_STALLED", OF(WD_WAITS_FOR_STREAM) | OF(WD_WAITS_FOR_MACS)},
    {"WD_STALLED_BY_WD_BUF", OF(WD_WAITS_FOR_MACS)},

    /* The model has one weight decoder: not the U85's others, or its fast and tensor paths. */
    {"WD_*_?C", 0},
    {"WD_*1", 0},
    {"WD_*2", 0},
    {"WD_*3", 0},
    {"WD_STALLED_BY_WS*", OF(WD_WAITS_FOR_STREAM)},
    {"WD_PARSE_ACTIVE*", OF(WD)},
    {"WD_PARSE_STALL*_IN*", OF(WD_WAITS_FOR_STREAM)},
    {"WD_PARSE_STALL*_OUT*", OF(WD_WAITS_FOR_MACS)},
    {"WD_PARSE_STALL*", OF(WD_WAITS_FOR_STREAM) | OF(WD_WAITS_FOR_MACS)},
    {"WD_TRANS_WS*", OF(WD_WORDS)},
    {"WD_TRANS_*", OF(WD_BLOCKS)},

    /* Its internal memories are never rearranged, and no bit flips. */
    {"MAC_STALLED_BY_INT_*", 0},
    {"CC_STALLED_ON_SHRAM_RECONFIG", 0},
    {"ECC_*", 0},
    {"NO_EVENT", 0},
};

static void add_term(struct formula *formula, unsigned quantity)
{
    formula->quantities[formula->length++] = (uint8_t)quantity;
}

/* Write beats do not follow the filter. On Arm's FPGA the output's filter counted none of them,
 * and the input's counted the DMA's: as if their channel's number lacked its top bit. */
static bool passes_filter(enum channel channel, enum bus_quantity quantity, uint32_t select)
{
    unsigned number = quantity == BUS_BEATS ? channel % CHANNEL_OFM : channel;

    return !(select & NPUPROF_CHANNEL_RESTRICT) || number == (select & NPUPROF_CHANNEL_MASK);
}

/* `name` is SRAM_RD_TRANS_ACCEPTED, SRAM1_RD_TRANS_ACCEPTED, AXI1_RD_TRANS_ACCEPTED or the like. */
static struct formula bus_formula(const struct npu_system *system, const char *name,
                                  uint32_t select)
{
    unsigned port = g_str_has_prefix(name, "AXI1") || g_str_has_prefix(name, "EXT");
    const char *what = strchr(name, '_');
    bool one_port = system->npu.kind == NPU_U85 && g_ascii_isdigit(what[-1]);
    struct formula formula = {.factor = port_count(system->npu, port)};

    if (one_port)
        formula.factor = (unsigned)g_ascii_digit_value(what[-1]) < port_count(system->npu, port);
    if (strstr(what, "ENABLED_CYCLES")) {
        add_term(&formula, COUNT_ACTIVE);
        add_term(&formula, COUNT_IDLE);
        return formula;
    }
    /* A slow memory holds off read requests and write data. */
    if (strstr(what, "WR_TRAN_REQ_STALLED"))
        return formula;
    enum bus_quantity quantity = strstr(what, "STALL_LIMIT") ? BUS_LIMIT_STALLS
                                 : strstr(what, "STALLED")   ? BUS_STALLS
                                 : strstr(what, "BEAT")      ? BUS_BEATS
                                                             : BUS_TRANSACTIONS;
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channel_writes(channel) == g_str_has_prefix(what, "_WR_") &&
            passes_filter(channel, quantity, select))
            add_term(&formula, bus_quantity(port, channel, quantity));
    return formula;
}

/* These always follow the selected channel and port. Every transaction takes its memory's latency.
 */
static struct formula latency_formula(const struct npu_system *system, const char *cycles,
                                      uint32_t select)
{
    unsigned port = select >> (system->npu.kind == NPU_U85 ? 8 : 9) & 1;
    unsigned channel = select & NPUPROF_CHANNEL_MASK;
    struct formula formula = {.factor = port_count(system->npu, port)};
    const struct memory_timing *timing = &system->timings[port];
    double latency = channel_writes(channel) ? timing->write_latency : timing->read_latency;

    if (channel < CHANNEL_COUNT && (double)strtoul(cycles, NULL, 10) <= latency)
        add_term(&formula, bus_quantity(port, channel, BUS_TRANSACTIONS));
    return formula;
}

struct formula event_formula(const struct npu_system *system, unsigned number,
                             uint32_t channel_select)
{
    const char *name = npu_event_name(system->npu.kind, number);
    struct formula formula = {.factor = 1};

    if (!name ||
        (system->options->switches[SWITCH_LACKS_NPU_ACTIVE] && g_str_equal(name, "NPU_ACTIVE")))
        return formula;
    if (g_str_has_prefix(name, "AXI_LATENCY_"))
        return latency_formula(system, strrchr(name, '_') + 1, channel_select);
    if (g_str_has_prefix(name, "AXI") || g_str_has_prefix(name, "SRAM") ||
        g_str_has_prefix(name, "EXT"))
        return bus_formula(system, name, channel_select);
    for (size_t i = 0; i < G_N_ELEMENTS(unit_events); i++) {
        if (!g_pattern_match_simple(unit_events[i].pattern, name))
            continue;
        for (unsigned quantity = 0; quantity < COUNT_BUS; quantity++)
            if (unit_events[i].quantities >> quantity & 1)
                add_term(&formula, quantity);
        return formula;
    }
    g_error("the NPU model has no rule for %s", name);
}

uint64_t formula_value(const struct formula *formula, const struct counts *counts)
{
    uint64_t sum = 0;

    for (unsigned i = 0; i < formula->length; i++)
        sum += counts->of[formula->quantities[i]];
    return sum * formula->factor;
}

void counts_add(struct counts *sum, const struct counts *more, const struct counts *less)
{
    for (unsigned i = 0; i < QUANTITY_COUNT; i++)
        sum->of[i] += more->of[i] - (less ? less->of[i] : 0);
}
