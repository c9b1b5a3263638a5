/* From the files and options that report and diff share, to profiles. */
#ifndef NPUPROF_CLI_SOURCES_H
#define NPUPROF_CLI_SOURCES_H

#include "cli/assumption_options.h"
#include "profile/profile.h"

/* Starts zeroed. */
typedef struct model_options {
    char *model;
    char **debug_dbs;
    char **source_models;
} ModelOptions;

/* --debug-db and --source-model. */
void model_options_add(struct model_options *options, GOptionContext *context);
struct model *model_options_open(const struct model_options *options, GError **error);
void model_options_clear(struct model_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelOptions, model_options_clear)

/* Starts zeroed. */
typedef struct sources {
    struct model_options model;
    char *npu;
    char *events;
    char *inferences;
    struct assumption_options assumptions;
} Sources;

/* --model and the two above, --npu, --events, --inferences, and what is known of the board. */
void sources_add_options(struct sources *sources, GOptionContext *context);

/* Reads `files` and returns their profiles, explained. `model` may be NULL, and must outlive
 * them. */
GPtrArray *sources_load(const struct sources *sources, const struct model *model, char **files,
                        GError **error);

void sources_clear(struct sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

#endif
