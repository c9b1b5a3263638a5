/* Rejoins the capture lines that a terminal wrapped. A record's terminator shows where it ends, and
 * its CRC whether the pieces belonged together, so the width does not matter. */
#ifndef NPUPROF_INPUT_LOG_WRAPPED_CAPTURE_H
#define NPUPROF_INPUT_LOG_WRAPPED_CAPTURE_H

#include "input/capture.h"
#include "input/log/lines.h"

/* `unfinished` holds the start of a record from one line to the next. Returns whether the line has
 * a record's marker. */
bool wrapped_capture_add(struct capture_reader *reader, GString *unfinished,
                         const struct line *line);

void wrapped_capture_finish(struct capture_reader *reader, GString *unfinished);

#endif
