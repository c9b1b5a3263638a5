/* Where the NPU's cycles go, what the model should have cost, and what a change would save. */
#ifndef NPUPROF_PROFILE_BREAKDOWN_H
#define NPUPROF_PROFILE_BREAKDOWN_H

/* In the order in which cycles are assigned. */
enum cause {
    CAUSE_MACS,
    CAUSE_OUTPUT_UNIT,
    CAUSE_WEIGHTS,
    CAUSE_FEATURE_MAPS,
    CAUSE_PREVIOUS_OPERATION,
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT,
};

/* What a figure was drawn from. */
enum grounds {
    GROUNDS_COUNTERS,
    GROUNDS_FORECAST,
};

/* An element of a breakdown. Their shares add up to 1. */
struct cause_share {
    enum cause cause;
    enum grounds grounds;
    double share;
};

enum upgrade {
    UPGRADE_IDEAL_MEMORY,
    UPGRADE_TWICE_THE_MACS,
    UPGRADE_WEIGHTS_IN_SRAM,
    UPGRADE_ARENA_IN_SRAM,
    UPGRADE_COUNT,
};

struct what_if {
    enum upgrade change;
    enum grounds grounds;
    double low, high; /* the fraction of the NPU's time that it would save */
};

/* The forecast for a run or a row, in NPU cycles. Counted with g_rc_box, since runs share it. */
struct expectation {
    double cycles;
    double by_cause[CAUSE_UNEXPLAINED];
    double mac_active, output_active;
    double external_read_bytes;
    double after[UPGRADE_COUNT];
    double with_ideal_external, without_latency;
};

/* For people: "waiting for weights", "twice the MACs". */
extern const char *const cause_titles[CAUSE_COUNT];
extern const char *const upgrade_titles[UPGRADE_COUNT];

#endif
