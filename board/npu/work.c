#include "npu/work.h"

#include <math.h>

#include "model/cost/count.h"

enum {
    BYTES_PER_WEIGHT_WORD = 16,
    DECODER_CYCLES_PER_BLOCK = 8,
};

struct region_layout {
    const struct memory *memory;
    const uint64_t *bases;
};

static void add_count(struct counted_work *work, unsigned quantity, double amount)
{
    work->counts.of[quantity] += (uint64_t)llround(fmax(amount, 0));
}

static void count_traffic(struct counted_work *work, struct npu npu, const struct needs *needs)
{
    for (enum port port = 0; port < PORT_COUNT; port++) {
        for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            struct traffic traffic = needs->traffic[port][channel];

            add_count(work, bus_quantity(port, channel, BUS_BEATS),
                      ceil(traffic.beats / port_count(npu, port)));
            add_count(work, bus_quantity(port, channel, BUS_TRANSACTIONS),
                      ceil(traffic.transactions / port_count(npu, port)));
        }
    }
}

struct needs work_count_commands(struct counted_work *work, const struct npu_system *system,
                                 struct address_range commands)
{
    struct needs needs =
        needs_of_commands(system->architecture, (double)(commands.end - commands.start),
                          memory_external_share(system->memory, commands));

    needs_scale(&needs, system->options->slowdown);
    count_traffic(work, system->npu, &needs);
    return needs;
}

static double external_share(const struct access *access, const void *context)
{
    const struct region_layout *layout = context;
    uint64_t base = layout->bases[access->region];

    return memory_external_share(
        layout->memory, (struct address_range){base + access->address, base + access->end});
}

/* 0, 1 or 2. */
static unsigned size_class(unsigned bits)
{
    return (bits > 8) + (bits > 16);
}

void work_add_operation(struct counted_work *work, const struct npu_system *system,
                        const uint64_t bases[BOARD_REGIONS], const struct decoder *decoder,
                        const struct operation *operation)
{
    const struct region_layout layout = {system->memory, bases};
    const struct memory_map map = {external_share, &layout};
    struct needs needs = needs_of(system->architecture, decoder, operation, &map);

    needs_scale(&needs, system->options->slowdown);
    needs_add(&work->needs, &needs);
    count_traffic(work, system->npu, &needs);
    add_count(work, COUNT_MAC_8 + size_class(operation->ifm.bits), needs.mac_cycles);
    add_count(work, COUNT_DOT_PRODUCTS, operation->macs > 0 ? needs.mac_cycles : 0);
    add_count(work, COUNT_AO_8 + size_class(operation->ofm.bits), needs.output_cycles);
    add_count(work, COUNT_WD, needs.decoder_cycles);
    add_count(work, COUNT_WD_BLOCKS, needs.decoder_cycles / DECODER_CYCLES_PER_BLOCK);
    for (enum port port = 0; port < PORT_COUNT; port++)
        add_count(work, COUNT_WD_WORDS,
                  needs.traffic[port][CHANNEL_WEIGHTS].beats *
                      npu_bytes_per_beat(system->npu.kind) / BYTES_PER_WEIGHT_WORD);
}

void work_count_bus_stalls(struct counted_work *work, const struct pipeline *pipeline)
{
    const struct needs *needs = &work->needs;
    double busy = fmax(needs->mac_cycles, needs->output_cycles);

    for (enum port port = 0; port < PORT_COUNT; port++) {
        for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            struct memory_cycles cycles = pipeline_memory_cycles(pipeline, needs, port, channel);
            double beats =
                needs->traffic[port][channel].beats / port_count(pipeline->architecture->npu, port);

            add_count(work, bus_quantity(port, channel, BUS_STALLS), cycles.by_speed - beats);
            add_count(work, bus_quantity(port, channel, BUS_LIMIT_STALLS),
                      cycles.by_transactions - fmax(cycles.by_speed, busy));
        }
    }
}

void work_count_unit_stalls(struct counted_work *work, const struct timing *timing)
{
    const struct needs *needs = &work->needs;
    const double *cycles = timing->cycles;
    double busy = cycles[LIMIT_MACS] + cycles[LIMIT_OUTPUT_UNIT];
    double after_macs = cycles[LIMIT_SCALES] + cycles[LIMIT_WRITING];
    double before_output = cycles[LIMIT_WEIGHTS] + cycles[LIMIT_INPUT];

    add_count(work, COUNT_BLOCKDEP, cycles[LIMIT_START]);
    if (needs->mac_cycles > 0) {
        add_count(work, COUNT_MAC_WAITS_FOR_WEIGHTS, cycles[LIMIT_WEIGHTS]);
        add_count(work, COUNT_MAC_WAITS_FOR_INPUT, cycles[LIMIT_INPUT]);
        add_count(work, COUNT_MAC_WAITS_FOR_OUTPUT, busy - needs->mac_cycles + after_macs);
    }
    add_count(work, COUNT_AO_WAITS_FOR_SCALES, cycles[LIMIT_SCALES]);
    add_count(work, COUNT_AO_WAITS_FOR_OUTPUT, cycles[LIMIT_WRITING]);
    add_count(work, needs->mac_cycles > 0 ? COUNT_AO_WAITS_FOR_MACS : COUNT_AO_WAITS_FOR_INPUT,
              busy - needs->output_cycles + before_output);
    if (needs->decoder_cycles > 0) {
        double idle = busy + before_output + after_macs - needs->decoder_cycles;
        double starved = fmin(cycles[LIMIT_WEIGHTS], idle);

        add_count(work, COUNT_WD_WAITS_FOR_STREAM, starved);
        add_count(work, COUNT_WD_WAITS_FOR_MACS, idle - starved);
    }
}
