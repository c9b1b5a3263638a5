/* --format and -o. */
#ifndef NPUPROF_CLI_DESTINATION_H
#define NPUPROF_CLI_DESTINATION_H

#include "cli/output_files.h"
#include "output/output.h"

/* Starts zeroed. */
typedef struct destination {
    enum format last_format;
    char *format_name;
    char *path;
    struct output output;
} Destination;

/* The command writes the formats up to `last_format`. */
void destination_add_options(struct destination *destination, GOptionContext *context,
                             enum format last_format);

/* Settles output.format: --format, else by the ending of -o, else a table. Refuses one that the
 * command does not write. */
bool destination_choose_format(struct destination *destination, GError **error);

/* Opens output.file, which output_files_commit completes. */
bool destination_open(struct destination *destination, GError **error);

void destination_clear(struct destination *destination);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

#endif
