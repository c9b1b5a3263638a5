/* Sampled mode's table. docs/capture-format.md defines the sums. */
#ifndef NPUPROF_SAMPLER_H
#define NPUPROF_SAMPLER_H

#include "internal.h"

/* Followed by the slots. */
struct npuprof_sampler {
    volatile uint32_t *registers;
    volatile uint32_t *pmu;
    uint32_t counters;
    uint32_t stream_bytes;
    uint32_t slot_bytes;
    uint32_t dither;
    uint32_t unspilt_cycles;

    struct npuprof_sampling_record record;

    /* The job under way */
    struct npuprof_slot *slot;
    const volatile uint32_t *idle;
    uint32_t windows_offset; /* bytes from a slot to this turn's windows */
    uint32_t qread;
    struct {
        uint32_t last_seen;
        uint32_t first_seen;
        uint32_t samples;
        uint32_t idle_seen;
        uint32_t origin; /* the cycle counter when the NPU started, once a sample is kept */
        uint32_t counts[NPUPROF_MAX_COUNTERS]; /* at the last move */
    } job;                                     /* zeroed at its start */
};

static IN_LINE struct npuprof_slot *start_slot(struct npuprof_sampler *sampler)
{
    return (struct npuprof_slot *)(void *)(sampler + 1);
}

/* NULL after the last. */
static IN_LINE struct npuprof_slot *next_slot(const struct npuprof_sampler *sampler,
                                              struct npuprof_slot *slot)
{
    return slot->end > sampler->stream_bytes ? NULL : offset_by(slot, sampler->slot_bytes);
}

static IN_LINE uint16_t *high_sums(const struct npuprof_sampler *sampler, struct npuprof_slot *slot)
{
    return (uint16_t *)(void *)&slot->sums[sampler->record.sum_count];
}

#endif
