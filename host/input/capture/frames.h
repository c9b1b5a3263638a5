/* The spread of a region's times, from its FRAMES records. */
#ifndef NPUPROF_INPUT_CAPTURE_FRAMES_H
#define NPUPROF_INPUT_CAPTURE_FRAMES_H

#include "input/capture/record.h"
#include "input/run.h"

struct frames;

/* Each makes `*frames` if it is NULL. `more` may be NULL. */
void frames_add_record(struct frames **frames, const struct record *record);
void frames_add(struct frames **frames, const struct frames *more);
void frames_free(struct frames *frames);

/* Fills in the percentiles of a region whose count, least and most are set. They stay unknown
 * unless every pass arrived, and `frames` may be NULL. */
void frames_finish(const struct frames *frames, struct run_region *region);

#endif
