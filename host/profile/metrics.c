#include "profile/metrics.h"

#include <stddef.h>

#include "base/figure.h"

const char *const bound_keys[] = {
    [BOUND_UNDECIDED] = "undecided",
    [BOUND_EXTERNAL_MEMORY] = "external-memory",
    [BOUND_SRAM] = "sram",
    [BOUND_MEMORY] = "memory",
    [BOUND_MIXED] = "mixed",
    [BOUND_PREVIOUS_OPERATION] = "previous-operation",
    [BOUND_WEIGHT_DECODING] = "weight-decoding",
    [BOUND_MACS] = "macs",
    [BOUND_OUTPUT_UNIT] = "output-unit",
    [BOUND_CPU_OPERATORS] = "cpu-operators",
    [BOUND_COPIES] = "copies",
    [BOUND_NOT_JUDGED] = "",
    NULL,
};

const char *const memory_limit_keys[] = {"", "latency", "bandwidth", NULL};

void metrics_init(struct metrics *metrics)
{
    *metrics = (struct metrics){
        .milliseconds = UNKNOWN,
        .mac_active = UNKNOWN,
        .mac_utilisation = UNKNOWN,
        .versus_estimate = UNKNOWN,
        .macs_per_cycle = UNKNOWN,
        .macs_per_byte = UNKNOWN,
        .bound = BOUND_NOT_JUDGED,
    };
    for (int port = 0; port < PORT_COUNT; port++)
        metrics->ports[port] = (struct port_use){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

void system_init(struct system *system)
{
    const struct board_fact unstated = {UNKNOWN, NULL};

    *system = (struct system){unstated, unstated, {unstated, unstated}};
}
