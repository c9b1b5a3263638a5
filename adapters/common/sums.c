#include "adapter.h"

#if NPUPROF_ENABLE

static bool count_the_same(const struct npuprof_sums *a, const struct npuprof_sums *b)
{
    bool same = a->product == b->product && a->event_count == b->event_count;

    for (unsigned i = 0; same && i < a->event_count; i++)
        same = a->events[i] == b->events[i];
    return same;
}

void npuprof_sums_add(struct npuprof_sums *sums, const struct npuprof_sums *more)
{
    uint32_t lost_jobs = sums->lost_jobs + more->lost_jobs;

    if (!sums->jobs) {
        *sums = *more;
    } else if (more->jobs) {
        if (!count_the_same(sums, more))
            sums->event_count = 0;
        for (unsigned i = 0; i < sums->event_count; i++)
            sums->counters[i] += more->counters[i];
        sums->jobs += more->jobs;
        sums->npu_cycles += more->npu_cycles;
        sums->idle_cycles += more->idle_cycles;
        sums->cpu_cycles += more->cpu_cycles;
        sums->overflowed |= more->overflowed;
        sums->idle_unknown |= more->idle_unknown;
        sums->cpu_cycles_unknown |= more->cpu_cycles_unknown;
    }
    sums->lost_jobs = lost_jobs;
}

int npuprof_sums_find(const struct npuprof_sums *sums, uint16_t event)
{
    for (int i = 0; i < sums->event_count; i++)
        if (sums->events[i] == event)
            return i;
    return -1;
}

#endif
