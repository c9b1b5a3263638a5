/* Named counts, in the order they were first added. A zeroed struct is an empty set. */
#ifndef NPUPROF_BASE_COUNTERS_H
#define NPUPROF_BASE_COUNTERS_H

#include "base/collections.h"

/* Of events in Arm's driver, and so in what users copy from it. */
#define EVENT_PREFIX "ETHOSU_PMU_"

struct counter {
    const char *name; /* interned; without ETHOSU_PMU_, or cntr0, cntr1... when unnamed */
    double value;     /* UNKNOWN if it overflowed, or has not had its turn yet */
    double runs;      /* when events take turns, how many jobs counted it; otherwise UNKNOWN */
};

struct counters {
    struct counter *items;
    size_t count;
};

#define FOR_EACH_COUNTER(item, set)                                                                \
    EACH_WITH_INDEX (struct counter, item, (set)->count, &(set)->items[each_##item])

/* NULL if absent. */
struct counter *counters_find(const struct counters *counters, const char *name);

/* UNKNOWN if absent. */
double counters_get(const struct counters *counters, const char *name);

/* Both make the counter if it is absent. The pointer lasts until the next is made. */
struct counter *counters_set(struct counters *counters, const char *name, double value);
struct counter *counters_add(struct counters *counters, const char *name, double value);

/* Adds every counter of `from`, times `scale`. */
void counters_add_all(struct counters *counters, const struct counters *from, double scale);

void counters_clear(struct counters *counters);

#endif
