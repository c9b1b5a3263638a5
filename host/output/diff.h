/* A comparison in each format. See docs/diff.md. */
#ifndef NPUPROF_OUTPUT_DIFF_H
#define NPUPROF_OUTPUT_DIFF_H

#include "base/json.h"
#include "gate/gate.h"
#include "output/output.h"

/* In any format up to FORMAT_HTML. */
void output_diff(const struct output *output, const struct diff *diff);

json_t *diff_json(const struct diff *diff);
void diff_csv(FILE *file, const struct diff *diff);

/* For a terminal or as Markdown. */
void diff_text(const struct output *output, const struct diff *diff);

/* "in-place-npu", "in-place-cpu", "isolated" or "estimated", and the same for people; else NULL. */
const char *layer_basis_key(enum layer_basis basis);
const char *layer_basis_title(enum layer_basis basis);

/* "name", "source-op", "shape" or "order"; else NULL. */
const char *matched_by_key(enum matched_by by);

#endif
