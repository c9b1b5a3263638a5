/* Finds memory for sampled mode's tables, lays them out and prints them.
 *
 * A table that does not fit has slots for one part of the stream's kernels, with one merged slot
 * for all those before and one for all those after. Each flush moves it on to the next part. */
#include "sampler.h"

#include "../../format/stream.h"

/* For the job's start, and for what follows the table's last kernel. */
#define EDGE_SLOTS 2u
/* A smaller table would take too many flushes to be of use. */
#define MIN_SLOTS 8u
/* A table that cannot be whole leaves one part in this many of the free bytes to what comes later.
 */
#define LEFT_FREE 4u

/* The first kernel's word at or after `at`, or `count` if there is none. */
static OUT_OF_LINE uint32_t next_kernel(const uint32_t *words, uint32_t count, uint32_t at)
{
    while (at < count && !npuprof_command_is_kernel(words[at]))
        at += npuprof_command_words(words[at]);
    return at < count ? at : count;
}

/* Another stream's room, if that would give one more stream at least `bytes`. */
static struct npuprof_room *room_to_share(const struct npuprof *profiler,
                                          const struct npuprof_stream *newest, uint32_t bytes)
{
    struct npuprof_room *best = NULL;

    FOR_EACH_STREAM (profiler, stream) {
        const struct npuprof_sampler *other = stream == newest ? NULL : *stream_data(stream);
        uint32_t share = other ? other->room->bytes / (other->room->streams + 1u) : 0;

        if (other && share >= bytes) {
            best = other->room;
            bytes = share;
        }
    }
    return best;
}

void *npuprof_sampler_attach(struct npuprof *profiler, const struct npuprof_stream *stream)
{
    uint32_t count, kernels = 0;
    const uint32_t *words =
        npuprof_payload_commands(stream->payload, stream->record.payload_bytes, &count);
    uint32_t sum_count = NPUPROF_SUM_WINDOWS + (uint32_t)profiler->turn_count * profiler->counters;
    /* One high sum more than is needed, since their number is odd. */
    uint32_t slot_bytes = (uint32_t)(sizeof(struct npuprof_slot) + sum_count * sizeof(uint32_t) +
                                     (sum_count + 1) * sizeof(uint16_t));

    for (uint32_t at = next_kernel(words, count, 0); at < count;
         at = next_kernel(words, count, at + 1))
        kernels++;

    struct npuprof_sampler *sampler;
    struct npuprof_room *shared = NULL;
    uint32_t bytes = (kernels + EDGE_SLOTS) * slot_bytes, least = MIN_SLOTS * slot_bytes;
    size_t free_bytes = (size_t)(profiler->heap - profiler->streams_end);

    free_bytes -= free_bytes < profiler->reserved_bytes ? free_bytes : profiler->reserved_bytes;
    if (sizeof *sampler + bytes > free_bytes && free_bytes >= sizeof *sampler) {
        uint32_t spare = (uint32_t)(free_bytes - sizeof *sampler);
        uint32_t own = (spare - spare / LEFT_FREE) / slot_bytes * slot_bytes;

        shared = room_to_share(profiler, stream, own > least ? own : least);
        if (shared)
            bytes = 0;
        else if (own >= least)
            bytes = own;
    }
    sampler = npuprof_allocate(profiler, sizeof *sampler + bytes);
    if (!sampler)
        return NULL;
    sampler->own_room.start = (uint8_t *)(sampler + 1);
    sampler->own_room.bytes = bytes;
    sampler->room = shared ? shared : &sampler->own_room;
    sampler->room->streams++;
    sampler->registers = profiler->config.registers;
    sampler->counters = profiler->counters;
    sampler->stream_bytes = count * 4;
    sampler->slot_bytes = slot_bytes;
    sampler->record.sum_count = sum_count;
    sampler->record.kernels = sampler->kernels_left = kernels;
    return sampler;
}

/* Appends a slot for the values of QREAD below that word. */
static struct npuprof_slot *add_slot(struct npuprof_sampler *sampler, uint32_t end_word)
{
    struct npuprof_slot *slot = (void *)(sampler->room->start + sampler->room->taken);

    npuprof_zero(slot, sampler->slot_bytes);
    slot->end = end_word * 4;
    sampler->room->taken += sampler->slot_bytes;
    sampler->record.table_words += NPUPROF_FIELDS(sampler->slot_bytes);
    return slot;
}

void npuprof_sampler_make_table(struct npuprof_sampler *sampler,
                                const struct npuprof_stream *stream)
{
    struct npuprof_room *room = sampler->room;
    uint32_t share = (room->bytes - room->taken) / (uint32_t)(room->streams - room->served);
    uint32_t slots = share / sampler->slot_bytes;
    uint32_t count, at = sampler->part_start, kernels = 0;
    const uint32_t *words =
        npuprof_payload_commands(stream->payload, stream->record.payload_bytes, &count);

    if (slots < MIN_SLOTS && slots < sampler->record.kernels + EDGE_SLOTS)
        return;
    room->served++;
    slots -= EDGE_SLOTS;
    sampler->table = add_slot(sampler, 0);
    if (at) {
        add_slot(sampler, at)->flags = NPUPROF_SLOT_MERGED;
        slots--;
    }
    uint32_t kernel = next_kernel(words, count, at);
    for (; kernel < count && kernels < slots; kernels++) {
        at = kernel + 1;
        add_slot(sampler, at);
        kernel = next_kernel(words, count, at);
    }
    add_slot(sampler, count + 1)->flags = kernel < count ? NPUPROF_SLOT_MERGED : 0;
    sampler->next_part_start = kernel < count ? at : 0;
    sampler->record.part_kernels = kernels;
}

static void print_slots(struct npuprof_line *line, struct npuprof_sampler *sampler)
{
    uint32_t position = 0;

    for (struct npuprof_slot *slot = start_slot(sampler); slot; slot = next_slot(sampler, slot)) {
        const record_word *words = (const void *)slot;
        uint32_t slot_end = slot->end;

        for (uint32_t i = 0; i < NPUPROF_FIELDS(sampler->slot_bytes); i++)
            npuprof_print_item(line, NPUPROF_RECORD_SLOTS, position++, words[i]);
        if (line->clears)
            npuprof_zero(slot, sampler->slot_bytes);
        slot->end = slot_end;
    }
    npuprof_line_end(line);
}

/* The next table is of the next part, once this one has had every turn of the events. */
static void give_up_table(struct npuprof_sampler *sampler, uint32_t turns)
{
    if (sampler->part_jobs >= turns) {
        sampler->part_jobs = 0;
        sampler->part_start = sampler->next_part_start;
        if (sampler->kernels_left)
            sampler->kernels_left -= sampler->record.part_kernels;
    }
    sampler->table = NULL;
    sampler->record.table_words = 0;
    sampler->room->taken = 0;
    sampler->room->served = 0;
}

void npuprof_sampler_flush(struct npuprof_line *line, void *data)
{
    struct npuprof_sampler *sampler = data;

    if (sampler->record.sums.jobs) {
        /* Twice, since the table cannot be read without it. */
        PRINT_RECORD(line, NPUPROF_RECORD_SAMPLING, &sampler->record);
        PRINT_RECORD(line, NPUPROF_RECORD_SAMPLING, &sampler->record);
        if (line->clears)
            npuprof_zero(&sampler->record.sums, sizeof sampler->record.sums);
        if (sampler->table)
            print_slots(line, sampler);
    }
    if (line->clears && sampler->table &&
        (!covers_every_kernel(sampler) || sampler->room->streams > 1))
        give_up_table(sampler, line->profiler->turn_count);
}
