#include "input/capture/losses.h"

#include "base/figure.h"
#include "base/finding.h"

static void append_count(GString *text, double count, const char *one, const char *many)
{
    if (count > 0)
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", grouped(count).text,
                               count == 1 ? one : many);
}

char *losses_describe(const struct losses *losses)
{
    GString *text = g_string_new(NULL);

    append_count(text, losses->lost_lines, "line is damaged or missing",
                 "lines are damaged or missing");
    append_count(text, losses->cut_flushes, "flush is cut short", "flushes are cut short");
    append_count(text, losses->lost_flushes, "whole flush is missing", "whole flushes are missing");
    append_count(text, losses->unusable_flushes, "flush lacks too much to be used",
                 "flushes lack too much to be used");
    append_count(text, losses->tangled_flushes, "flush is mixed with another core's lines",
                 "flushes are mixed with another core's lines");
    return g_string_free(text, text->len == 0);
}

void losses_report(const struct losses *losses, GPtrArray *findings)
{
    g_autofree char *lost = losses_describe(losses);

    if (lost)
        findings_add(findings, FINDING_CAPTURE_LOSS,
                     "Part of the capture was lost: %s. What is shown is what arrived whole.",
                     lost);
    if (losses->flushes_before > 0)
        findings_add(findings, FINDING_LATE_START,
                     "The log starts after the run did, and lacks its first %s flush%s.",
                     grouped(losses->flushes_before).text, losses->flushes_before == 1 ? "" : "es");
}
