#include "model/cost/pipeline.h"

#include <math.h>
#include <string.h>

#include "format/stream.h"

enum {
    KERNELS_IN_FLIGHT = 2,
    ACCUMULATOR_BLOCKS = 2,
    INTERCONNECT_CYCLES = 8,  /* that a transaction takes on top of the memory's latency */
    SHORT_BUFFER_BYTES = 256, /* for commands, and for scales */
    COMMAND_BYTES_PER_CYCLE = 4,
};

/* One channel's part in an operation. */
struct flow {
    double latency;  /* until the first data */
    double cycles;   /* from then to the last, if nothing holds it back */
    double buffered; /* the share of it that can be fetched ahead */
};

static double max3(double a, double b, double c)
{
    return fmax(a, fmax(b, c));
}

static double beat_bytes(const struct pipeline *pipeline)
{
    return npu_bytes_per_beat(pipeline->architecture->npu.kind);
}

static double buffer_beats(const struct pipeline *pipeline, const struct needs *needs,
                           enum channel channel)
{
    const struct architecture *architecture = pipeline->architecture;

    switch (channel) {
    case CHANNEL_IFM:
        return architecture->read_buffer_beats.ifm;
    case CHANNEL_WEIGHTS:
        return needs->fast_weights ? architecture->read_buffer_beats.fast_weights
                                   : architecture->read_buffer_beats.weights;
    case CHANNEL_DMA_READ:
        return architecture->read_buffer_beats.dma;
    case CHANNEL_COMMANDS:
    case CHANNEL_SCALES:
        return SHORT_BUFFER_BYTES / beat_bytes(pipeline);
    default:
        return INFINITY; /* data that is written waits in the memory, not in the NPU */
    }
}

static double transaction_cycles(const struct memory_timing *memory, enum channel channel,
                                 struct traffic traffic)
{
    double latency = channel_writes(channel) ? memory->write_latency : memory->read_latency;

    return (latency + INTERCONNECT_CYCLES) / memory->open_share +
           traffic.beats / traffic.transactions;
}

struct memory_cycles pipeline_memory_cycles(const struct pipeline *pipeline,
                                            const struct needs *needs, enum port port,
                                            enum channel channel)
{
    const struct memory_timing *memory = &pipeline->memories[port];
    struct traffic traffic = needs->traffic[port][channel];
    double at_once = channel_writes(channel) ? memory->max_writes : memory->max_reads;

    if (!(traffic.beats > 0))
        return (struct memory_cycles){0};
    return (struct memory_cycles){
        traffic.beats * beat_bytes(pipeline) / memory->bytes_per_cycle,
        traffic.transactions / at_once * transaction_cycles(memory, channel, traffic),
    };
}

/* For the first `share` of a channel's traffic. It moves as fast as the memory does, or as much in
 * each latency as it can have under way, whichever is slower. */
static struct flow flow_of(const struct pipeline *pipeline, const struct needs *needs,
                           enum channel channel, double share)
{
    double buffer = buffer_beats(pipeline, needs, channel);
    double beats = 0, latencies = 0, by_speed = 0, by_latency = 0;

    for (enum port port = 0; port < PORT_COUNT; port++) {
        struct traffic traffic = needs->traffic[port][channel];

        if (!(traffic.beats > 0))
            continue;
        struct memory_cycles cycles = pipeline_memory_cycles(pipeline, needs, port, channel);
        double latency = transaction_cycles(&pipeline->memories[port], channel, traffic);

        beats += traffic.beats;
        latencies += traffic.beats * latency;
        by_speed += cycles.by_speed;
        by_latency += fmax(traffic.beats / buffer * latency, cycles.by_transactions);
    }
    if (beats == 0)
        return (struct flow){0, 0, 1};
    double latency = latencies / beats;
    return (struct flow){latency, fmax(share * by_speed, share * by_latency - latency),
                         fmin(buffer / beats, 1)};
}

/* All channels share a memory's speed. Reads share one limit on transactions, and writes another.
 */
static double busy_cycles(const struct pipeline *pipeline, const struct needs *needs,
                          enum port port)
{
    double by_speed = 0, by_transactions[2] = {0};

    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        struct memory_cycles cycles = pipeline_memory_cycles(pipeline, needs, port, channel);

        by_speed += cycles.by_speed;
        by_transactions[channel_writes(channel)] += cycles.by_transactions;
    }
    return max3(by_speed, by_transactions[0], by_transactions[1]);
}

/* A memory serves operations in the order of their issue. Returns when it has served this one. */
static double use_memory(struct pipeline *pipeline, const struct needs *needs, enum port port,
                         double start)
{
    double cycles = busy_cycles(pipeline, needs, port);

    if (cycles == 0)
        return start;
    return pipeline->memory[port] = fmax(pipeline->memory[port], start) + cycles;
}

struct pipeline pipeline_new(const struct architecture *architecture,
                             const struct memory_timing memories[PORT_COUNT])
{
    struct pipeline pipeline = {.architecture = architecture};

    for (enum port port = 0; port < PORT_COUNT; port++) {
        pipeline.memories[port] = memories[port];
        pipeline.memories[port].bytes_per_cycle =
            fmin(memories[port].bytes_per_cycle, bus_bytes_per_cycle(architecture->npu, port));
    }
    return pipeline;
}

static void hold_parser(struct pipeline *pipeline, double until, enum limit cause)
{
    if (until > pipeline->parser) {
        pipeline->parser = until;
        pipeline->parser_held = cause;
    }
}

void pipeline_fetch(struct pipeline *pipeline, const struct needs *commands)
{
    struct flow flow = flow_of(pipeline, commands, CHANNEL_COMMANDS, 1);
    double bytes = beat_bytes(pipeline) * (needs_beats(commands, PORT_SRAM, false) +
                                           needs_beats(commands, PORT_EXTERNAL, false));
    double busy = 0;

    if (bytes == 0)
        return;
    for (enum port port = 0; port < PORT_COUNT; port++) {
        double cycles = busy_cycles(pipeline, commands, port);

        pipeline->memory[port] += cycles; /* they slip in between other transfers */
        busy += cycles;
    }
    /* While the parser waits, the buffer fills; after that it brings a buffer in each latency. */
    double cycles_per_byte = fmax(busy / bytes, flow.latency / SHORT_BUFFER_BYTES);
    pipeline->commands =
        fmax(pipeline->commands, pipeline->parser - SHORT_BUFFER_BYTES * cycles_per_byte) +
        bytes * cycles_per_byte;
    pipeline->parser += bytes / COMMAND_BYTES_PER_CYCLE;
    hold_parser(pipeline, fmax(pipeline->commands, flow.latency), LIMIT_COMMANDS);
}

void pipeline_wait(struct pipeline *pipeline, const struct command *command)
{
    bool u85 = pipeline->architecture->npu.kind == NPU_U85;
    unsigned dmas = command->parameter & (u85 ? 3 : 15);

    if (command->code == NPUPROF_OP_DMA_WAIT && dmas < MAX_IN_FLIGHT)
        hold_parser(pipeline, pipeline->dma_ends[dmas], LIMIT_DMA);
    if (command->code == NPUPROF_OP_KERNEL_WAIT)
        hold_parser(pipeline, pipeline->kernel_ends[command->parameter & (u85 ? 1 : 3)],
                    LIMIT_START);
}

static void record_end(double ends[MAX_IN_FLIGHT], double end)
{
    memmove(ends + 1, ends, (MAX_IN_FLIGHT - 1) * sizeof *ends);
    ends[0] = end;
}

/* When a fetch that began at `start` has its last data, if its consumer began at `consumer`. */
static double fetch_end(struct flow flow, double start, double consumer)
{
    return fmax(start + flow.latency + flow.cycles, flow.buffered < 1 ? consumer + flow.cycles : 0);
}

/* Shares the kernel's time out: the busier unit, then its slowest stream, then the wait to start.
 */
static void share_out(const struct pipeline *pipeline, double stages[LIMIT_COUNT],
                      struct timing *timing)
{
    enum limit unit =
        stages[LIMIT_MACS] >= stages[LIMIT_OUTPUT_UNIT] ? LIMIT_MACS : LIMIT_OUTPUT_UNIT;
    enum limit slowest = unit;
    double left = timing->end - timing->start;

    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (stages[limit] > stages[slowest])
            slowest = limit;
    const struct {
        enum limit limit;
        double cycles;
    } parts[] = {
        {unit, stages[unit]},
        {pipeline->parser_held, fmax(pipeline->parser - timing->start, 0)},
        {slowest, stages[slowest] - stages[unit]},
        {LIMIT_START, INFINITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        double cycles = fmin(parts[i].cycles, left);

        timing->cycles[parts[i].limit] += cycles;
        left -= cycles;
    }
}

/* A memory that is the limit counts against the channel that moves most through it. */
static enum limit main_user(const struct needs *needs, enum port port)
{
    const struct traffic *traffic = needs->traffic[port];
    double input = traffic[CHANNEL_IFM].beats, output = traffic[CHANNEL_OFM].beats;

    if (traffic[CHANNEL_WEIGHTS].beats + traffic[CHANNEL_SCALES].beats > input + output)
        return LIMIT_WEIGHTS;
    return input >= output ? LIMIT_INPUT : LIMIT_WRITING;
}

/* A piece keeps its place in the input buffer from its request until the MACs have used it. */
static struct flow input_flow(const struct pipeline *pipeline, const struct needs *needs,
                              double mac_cycles, double *first_piece)
{
    struct flow input = flow_of(pipeline, needs, CHANNEL_IFM, 1);
    double pieces = needs->input_pieces;

    *first_piece = fmax(flow_of(pipeline, needs, CHANNEL_IFM, 1 / pieces).cycles,
                        needs->input_cycles / pieces);
    double stay = input.latency + *first_piece + mac_cycles / pieces;

    input.cycles =
        max3(input.cycles, needs->input_cycles, (pieces - 1) * stay / needs->input_pieces_held);
    return input;
}

struct timing pipeline_run_kernel(struct pipeline *pipeline, const struct needs *needs,
                                  double extra_cycles)
{
    struct timing timing = {.start = pipeline->kernel_ends[0]};
    double pieces = needs->input_pieces, blocks = needs->output_pieces, first_piece = 0;
    double mac_cycles = fmax(needs->mac_cycles, needs->decoder_cycles);
    struct flow input = input_flow(pipeline, needs, mac_cycles, &first_piece);
    struct flow weights = flow_of(pipeline, needs, CHANNEL_WEIGHTS, 1);
    struct flow scales = flow_of(pipeline, needs, CHANNEL_SCALES, 1);
    struct flow writes = flow_of(pipeline, needs, CHANNEL_OFM, 1);
    double stages[LIMIT_COUNT] = {
        [LIMIT_MACS] = needs->mac_cycles,
        [LIMIT_OUTPUT_UNIT] = needs->output_cycles,
        [LIMIT_WEIGHTS] = fmax(weights.cycles, needs->decoder_cycles),
        [LIMIT_SCALES] = scales.cycles,
        [LIMIT_INPUT] = input.cycles,
        [LIMIT_WRITING] = writes.cycles,
    };

    /* Weights and scales depend on no other kernel, so their buffers fill ahead of time. */
    hold_parser(pipeline, pipeline->kernel_ends[KERNELS_IN_FLIGHT - 1], LIMIT_START);
    double weights_start = fmax(pipeline->parser, pipeline->weights);
    double scales_start = fmax(pipeline->parser, pipeline->scales);
    double input_start =
        fmax(pipeline->parser, timing.start - (needs->reads_early ? input.latency : 0));

    double mac_start =
        fmax(input_start + input.latency + first_piece, weights_start + weights.latency);
    double mac_end =
        max3(mac_start + mac_cycles, mac_start - first_piece + input.cycles + mac_cycles / pieces,
             fetch_end(weights, weights_start, mac_start));
    double mac_span = mac_end - mac_start;

    /* A block's first results are ready when its last piece of input is begun. */
    double output_start = fmax(mac_start + mac_span / blocks, scales_start + scales.latency);
    double end =
        max3(output_start + fmax(needs->output_cycles, writes.cycles),
             mac_end + fmax(needs->output_cycles / blocks,
                            flow_of(pipeline, needs, CHANNEL_OFM, 1 / blocks).cycles),
             fetch_end(scales, scales_start, mac_start + mac_span * (1 / blocks - 1 / pieces)));

    for (enum port port = 0; port < PORT_COUNT; port++) {
        enum limit user = main_user(needs, port);

        end = fmax(end, use_memory(pipeline, needs, port, fmax(pipeline->parser, timing.start)));
        stages[user] = fmax(stages[user], busy_cycles(pipeline, needs, port));
    }
    end += extra_cycles;
    timing.end = end + writes.latency;

    /* The MACs cannot finish long before the output unit: only the accumulators lie between. */
    mac_end = fmax(mac_end, end - (end - mac_start) * ACCUMULATOR_BLOCKS / blocks);
    pipeline->weights = mac_end - (mac_end - mac_start) * weights.buffered;
    pipeline->scales = end - (end - output_start) * scales.buffered;
    record_end(pipeline->kernel_ends, timing.end);
    share_out(pipeline, stages, &timing);
    return timing;
}

struct timing pipeline_run_dma(struct pipeline *pipeline, const struct needs *needs)
{
    struct flow reads = flow_of(pipeline, needs, CHANNEL_DMA_READ, 1);
    struct flow writes = flow_of(pipeline, needs, CHANNEL_DMA_WRITE, 1);
    unsigned in_flight = architecture_dmas_in_flight(pipeline->architecture);
    double cycles = reads.latency + fmax(reads.cycles, writes.cycles);

    hold_parser(pipeline, pipeline->dma_ends[in_flight - 1], LIMIT_DMA);
    double start = fmax(pipeline->parser, pipeline->dma), end = start + cycles;

    for (enum port port = 0; port < PORT_COUNT; port++)
        end = fmax(end, use_memory(pipeline, needs, port, start));
    pipeline->dma = end - reads.latency * reads.buffered;
    record_end(pipeline->dma_ends, fmax(end + writes.latency, pipeline->dma_ends[0]));
    return (struct timing){.start = end - cycles, .end = pipeline->dma_ends[0]};
}

double pipeline_end(const struct pipeline *pipeline)
{
    return max3(pipeline->parser, pipeline->kernel_ends[0], pipeline->dma_ends[0]);
}
