/* Options that state the board's clocks and memory speeds, and the user's aims. */
#ifndef NPUPROF_CLI_ASSUMPTION_OPTIONS_H
#define NPUPROF_CLI_ASSUMPTION_OPTIONS_H

#include "explain/explain.h"

/* Starts zeroed. */
struct assumption_options {
    char *npu_clock, *cpu_clock;
    char *speeds[PORT_COUNT];
    char *vela_config, *system_config;
    char *sram_budget;
    char *target_latency;
};

void assumption_options_add(struct assumption_options *options, GOptionContext *context);

bool assumption_options_resolve(const struct assumption_options *options,
                                struct assumptions *assumptions, GError **error);

void assumption_options_clear(struct assumption_options *options);

#endif
