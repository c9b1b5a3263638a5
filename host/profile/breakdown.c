#include "profile/breakdown.h"

const char *const cause_titles[CAUSE_COUNT] = {
    [CAUSE_MACS] = "The MACs",
    [CAUSE_OUTPUT_UNIT] = "The output unit alone",
    [CAUSE_WEIGHTS] = "Waiting for weights",
    [CAUSE_FEATURE_MAPS] = "Waiting for feature maps",
    [CAUSE_PREVIOUS_OPERATION] = "Waiting for the previous operation",
    [CAUSE_UNEXPLAINED] = "Unexplained",
};

const char *const upgrade_titles[UPGRADE_COUNT] = {
    [UPGRADE_IDEAL_MEMORY] = "ideal memory",
    [UPGRADE_TWICE_THE_MACS] = "twice the MACs",
    [UPGRADE_WEIGHTS_IN_SRAM] = "the weights in SRAM",
    [UPGRADE_ARENA_IN_SRAM] = "the arena in SRAM",
};
