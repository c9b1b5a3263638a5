#include "profile/metrics.h"

#include <stddef.h>

#include "base/figure.h"

void metrics_init(struct metrics *metrics)
{
    *metrics = (struct metrics){
        .milliseconds = UNKNOWN,
        .mac_active = UNKNOWN,
        .mac_utilisation = UNKNOWN,
        .versus_estimate = UNKNOWN,
        .macs_per_cycle = UNKNOWN,
        .macs_per_byte = UNKNOWN,
    };
    for (int port = 0; port < PORT_COUNT; port++)
        metrics->ports[port] = (struct port_use){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

void system_init(struct system *system)
{
    const struct setting unstated = {UNKNOWN, NULL};

    *system = (struct system){unstated, unstated, {unstated, unstated}};
}
