/* From a decoded operation to what it needs. */
#ifndef NPUPROF_MODEL_COST_COUNT_H
#define NPUPROF_MODEL_COST_COUNT_H

#include "model/cost/needs.h"

/* `decoder` holds the registers as the operation sees them. */
struct needs needs_of(const struct architecture *architecture, const struct decoder *decoder,
                      const struct operation *operation, const struct memory_map *map);

struct needs needs_of_commands(const struct architecture *architecture, double bytes,
                               double external_share);

#endif
