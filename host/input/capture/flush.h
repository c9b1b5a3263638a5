/* Checks the records of one flush, an array of struct record *, before they are added up. */
#ifndef NPUPROF_INPUT_CAPTURE_FLUSH_H
#define NPUPROF_INPUT_CAPTURE_FLUSH_H

#include "input/capture/record.h"

/* Returns one copy of each record, by type and subject. NULL if so many are missing that the totals
 * would be wrong, or if two copies differ. */
GPtrArray *flush_sort(const GPtrArray *records);

/* Moves `*at` on through the sorted records, and returns the next of that type and subject. */
const struct record *flush_next_record(const GPtrArray *sorted, guint *at, uint32_t type,
                                       uint32_t subject);

/* For a flush that may hold lines of another: drops all but the totals of a single stream, and
 * returns whether those belong together. */
bool flush_untangle(GPtrArray *records);

#endif
