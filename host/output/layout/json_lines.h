/* JSON with a line for each element of a list, so that a large document is never all in memory. */
#ifndef NPUPROF_OUTPUT_LAYOUT_JSON_LINES_H
#define NPUPROF_OUTPUT_LAYOUT_JSON_LINES_H

#include "profile/field.h"

void json_lines_write(FILE *file, const struct field *fields, const struct item *document);

#endif
