#include "compare/comparison.h"

const struct change *comparison_total(const struct comparison *comparison, enum metric metric)
{
    const struct change *change = changes_find(comparison->totals, metric_names[metric].key);

    return change && known(change->delta) ? change : NULL;
}

bool comparison_clock_differs(const struct comparison *comparison, enum metric cycles,
                              enum metric milliseconds)
{
    const struct change *counted = comparison_total(comparison, cycles);
    const struct change *timed = comparison_total(comparison, milliseconds);

    return timed && (!counted || fabs(change_factor(timed) / change_factor(counted) - 1) > 1e-6);
}

const char *side_key(enum side side)
{
    return side == BEFORE ? "before" : "after";
}
