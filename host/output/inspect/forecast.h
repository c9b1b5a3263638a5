/* The forecast in `npuprof inspect`. See docs/forecast.md. */
#ifndef NPUPROF_OUTPUT_INSPECT_FORECAST_H
#define NPUPROF_OUTPUT_INSPECT_FORECAST_H

#include "output/output.h"
#include "profile/field.h"
#include "settings/board.h"

/* Of struct cost: for JSON and CSV, and for a table of its own. */
extern const struct field cost_fields[], cost_columns[];

extern const struct field described_system_fields[];

void inspect_forecast(const struct output *output, const struct cost *cost,
                      const struct described_system *system);

#endif
