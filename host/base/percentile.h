/* The percentiles that reports give and budgets hold. */
#ifndef NPUPROF_BASE_PERCENTILE_H
#define NPUPROF_BASE_PERCENTILE_H

enum percentile {
    PERCENTILE_MEDIAN,
    PERCENTILE_95,
    PERCENTILE_99,
    PERCENTILE_COUNT,
};

static const int percentile_percents[PERCENTILE_COUNT] = {50, 95, 99};

#endif
