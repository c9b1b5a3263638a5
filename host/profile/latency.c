#include "profile/latency.h"

enum {
    FIRST_THRESHOLD = 32,
    LAST_THRESHOLD = 1024,
};

static double transactions(const struct run *run, const char *threshold, const char *watched)
{
    char name[64];

    g_snprintf(name, sizeof name, "AXI_LATENCY_%s:%s", threshold, watched);
    return counters_get(&run->counters, name);
}

static struct latency median_of(const struct run *run, const char *watched)
{
    const struct latency unmeasured = {UNKNOWN, UNKNOWN};
    double all = transactions(run, "ANY", watched), low = 0;

    if (!(all > 0))
        return unmeasured;
    for (unsigned cycles = FIRST_THRESHOLD; cycles <= LAST_THRESHOLD; cycles *= 2) {
        char threshold[8];

        g_snprintf(threshold, sizeof threshold, "%u", cycles);
        double as_slow = transactions(run, threshold, watched);
        if (!known(as_slow))
            return unmeasured;
        if (as_slow < all / 2)
            return (struct latency){low, cycles};
        low = cycles;
    }
    return (struct latency){low, UNKNOWN};
}

struct latency latency_of(const struct run *run, enum port port)
{
    /* Commands come first: they are fetched a little at a time, so they queue least. */
    static const char *const watched[PORT_COUNT][3] = {
        {"commands", "ifm", "weights"},
        {"commands:external", "ifm:external", "weights:external"},
    };
    struct latency latency = {UNKNOWN, UNKNOWN};

    for (size_t i = 0; i < G_N_ELEMENTS(*watched) && !known(latency.low); i++)
        latency = median_of(run, watched[port][i]);
    return latency;
}

double latency_figure(struct latency latency, double otherwise)
{
    double high = known_or(latency.high, 2 * latency.low);

    if (!known(latency.low) || (otherwise >= latency.low && otherwise < high))
        return otherwise;
    return (latency.low + high) / 2;
}
