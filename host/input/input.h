/* Reads a file of any kind that holds runs, telling the kind from its content. */
#ifndef NPUPROF_INPUT_INPUT_H
#define NPUPROF_INPUT_INPUT_H

#include <stdio.h>

#include "base/error.h"
#include "input/run.h"

/* For what must be held whole: a sample table, a JSON report, UTF-16 text. Logs have no limit. */
#define INPUT_MAX_WHOLE_BYTES ((size_t)256 << 20)

struct input_options {
    /* What a log leaves out, from the command line or the model. */
    struct npu npu;
    char **events; /* names for the unnamed counters, in order; NULL-terminated, or NULL */
    GHashTable *model_streams; /* see capture_reader_expect; or NULL */

    /* Called now and then with the bytes read so far, if not NULL. */
    void (*progress)(double bytes_read, void *context);
    void *progress_context;
};

/* Streams `file` and appends its runs. A file with nothing to report is an error that says what
 * to enable. `name` is for run.file; errors leave it to the caller. A report that npuprof wrote
 * holds profiles, not runs: its text is returned in `stored_report` instead. */
bool input_read(FILE *file, const char *name, const struct input_options *options, GPtrArray *runs,
                GBytes **stored_report, GError **error);

#endif
