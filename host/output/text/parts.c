#include "output/text/sections.h"
#include "profile/account.h"
#include "profile/schema.h"

/* Of each kind, once the parts are too many to list in order. */
#define LONGEST_PARTS 8

static bool any_repeats(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        double calls = ((const struct part *)parts->pdata[i])->calls;

        if (known(calls) && calls != 1)
            return true;
    }
    return false;
}

static void add_figures(Table *table, const struct part *part, const char *kind, bool with_calls)
{
    table_text(table, kind);
    table_decimal(table, with_calls ? part->calls : UNKNOWN,
                  part->calls == floor(part->calls) ? 0 : 2);
    table_count(table, part->cpu_cycles);
    table_percent(table, part->share);
    table_bar(table, part->share);
    table_count(table, part->npu_cycles);
    table_count(table, part->copy_bytes);
}

static void add_kind(Table *table, const struct profile *profile, enum part_kind kind,
                     bool with_calls)
{
    static const char *const titles[] = {
        [PART_NPU_JOB] = "NPU jobs", [PART_CPU_OPERATOR] = "CPU operators",
        [PART_COPY] = "Copies",      [PART_BACKEND] = "Driver and back end",
        [PART_OTHER] = "Other",
    };
    g_autoptr(GPtrArray) owned = account_parts(profile, kind);
    struct part *const *parts = (struct part *const *)owned->pdata;
    guint listed = kind == PART_OTHER ? 0 : MIN(owned->len, LONGEST_PARTS);
    struct part sum = account_sum(parts, owned->len);

    if (!owned->len)
        return;
    table_text(table, titles[kind]);
    add_figures(table, &sum, NULL, with_calls);
    table_style_row(table, STYLE_STRONG);
    for (guint i = 0; i < listed; i++) {
        table_printf(table, "· %s", parts[i]->name);
        add_figures(table, parts[i], NULL, with_calls);
    }
    if (listed && listed < owned->len) {
        sum = account_sum(parts + listed, owned->len - listed);
        table_printf(table, "· %u more", owned->len - listed);
        add_figures(table, &sum, NULL, with_calls);
    }
}

void section_parts(const struct output *output, const struct profile *profile)
{
    g_autoptr(Table) table = table_new();
    bool in_order = profile->parts->len <= MAX_PARTS_IN_ORDER;
    bool with_calls = any_repeats(profile->parts);

    if (profile->parts->len < 2)
        return;
    prose_heading(output, "Where the inference's time goes, %s (%s)",
                  in_order ? "in order" : "by kind", view_origin(profile->run));
    table_column(table, COLUMN_NAME, "Part");
    table_column(table, COLUMN_TEXT, "Kind");
    table_column(table, COLUMN_NUMBER, "Calls");
    table_column(table, COLUMN_NUMBER, "CPU cycles");
    table_column(table, COLUMN_NUMBER, "Share");
    table_column(table, COLUMN_BAR, "");
    table_column(table, COLUMN_NUMBER, "NPU cycles");
    table_column(table, COLUMN_NUMBER, "Bytes");
    for (guint i = 0; in_order && i < profile->parts->len; i++) {
        const struct part *part = profile->parts->pdata[i];

        table_text(table, part->name);
        add_figures(table, part, part_kind_keys[part->kind], with_calls);
    }
    for (enum part_kind kind = 0; !in_order && kind <= PART_OTHER; kind++)
        add_kind(table, profile, kind, with_calls);
    table_write(table, output);
}
