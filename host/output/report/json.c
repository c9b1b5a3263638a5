#include "output/report/report.h"
#include "profile/schema.h"

/* Indenting a soak log would double its size for no reader's benefit. */
#define MAX_INDENTED_RUNS 100

json_t *report_json_run(const struct profile *profile)
{
    struct item run = item_of(profile, 0, NULL);

    return fields_object(profile_fields, &run);
}

void report_json(FILE *file, const GPtrArray *profiles)
{
    size_t layout = profiles->len <= MAX_INDENTED_RUNS ? JSON_INDENT(2) : JSON_COMPACT;

    fprintf(file, "{\"schema\": %d, \"runs\": [\n", JSON_SCHEMA_VERSION);
    for (guint i = 0; i < profiles->len; i++) {
        g_autoptr(json_t) run = report_json_run(profiles->pdata[i]);

        json_dumpf(run, file, JSON_OUTPUT_FLAGS | layout);
        fputs(i + 1 < profiles->len ? ",\n" : "\n", file);
    }
    fputs("]}\n", file);
}
