/* Finds the commands in a driver payload, COP1 or COP2. */
#ifndef NPUPROF_MODEL_PAYLOAD_H
#define NPUPROF_MODEL_PAYLOAD_H

#include <stdint.h>

#include "base/error.h"

/* Starts zeroed. */
struct payload {
    bool has_config;
    uint32_t config, architecture;
    uint64_t start, bytes; /* of the commands */
};

/* Whether the data starts as a payload does. */
bool is_payload(const uint8_t *data, size_t size);

bool payload_read(const uint8_t *data, size_t size, struct payload *found, GError **error);

#endif
