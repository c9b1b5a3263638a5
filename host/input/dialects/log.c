/* Hands each line to the capture reader and the dialects, and collects their runs. */
#include <string.h>

#include "format/capture.h"
#include "input/dialects/reader.h"

/* The kit comes after ExecuTorch, since it takes any line that starts with "NPU". */
static const struct form *const dialects[] = {
    executorch_forms, pmu_report_forms, core_software_forms, tflm_forms,  kit_forms,
    nxp_forms,        monitor_forms,    infineon_forms,      himax_forms, driver_forms,
    layer_row_forms,  platform_forms,   sign_forms,
};

static void take_line(const struct line *line, void *context)
{
    struct log *log = context;
    const char *marker = memchr(line->text, NPUPROF_MARKER[0], line->length);
    size_t text_length = line->length;

    if (marker && capture_reader_line(log->capture, line->text, line->length)) {
        if (strncmp(marker, NPUPROF_MARKER, strlen(NPUPROF_MARKER)) != 0)
            marker = strstr(marker, NPUPROF_MARKER);
        text_length = (size_t)(marker - line->text);
        if (log->first_capture_line == 0)
            log->first_capture_line = line->number;
    }
    if (log->follow)
        log->follow(log, line);
    form_index_scan(log->forms, log, line, text_length);
}

static void found_run_clear(void *item)
{
    run_free(((struct found_run *)item)->run);
}

struct log *log_new(const char *file, const struct input_options *options, GError **error)
{
    g_autoptr(Log) log = g_new0(struct log, 1);

    log->file = g_intern_string(file);
    log->options = options;
    log->lines = (struct lines){.take = take_line, .context = log};
    log->forms = form_index_new(dialects, G_N_ELEMENTS(dialects));
    log->event_names = event_names_new();
    log->strings = g_string_chunk_new(1024);
    log->kit_inferences = UNKNOWN;
    log->capture = capture_reader_new(file);
    log->found = g_array_new(FALSE, FALSE, sizeof(struct found_run));
    g_array_set_clear_func(log->found, found_run_clear);
    if (!event_names_supply(log->event_names, options->events, error))
        return NULL;
    return g_steal_pointer(&log);
}

struct log *log_new_counting(void)
{
    static const struct input_options no_options;
    struct log *log = log_new("", &no_options, NULL);

    log->counting_only = true;
    return log;
}

void log_free(struct log *log)
{
    lines_clear(&log->lines);
    form_index_free(log->forms);
    event_names_free(log->event_names);
    g_string_chunk_free(log->strings);
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        block_clear(&log->blocks[family]);
    counters_clear(&log->kit_overflows);
    run_free(log->layer_rows);
    capture_reader_free(log->capture);
    g_array_unref(log->found);
    g_free(log);
}

void log_feed(struct log *log, const char *bytes, size_t length)
{
    lines_feed(&log->lines, bytes, length);
}

struct log_progress log_progress(const struct log *log)
{
    struct log_progress progress = {capture_reader_progress(log->capture), log->reports,
                                    log->reported_damage + log->stray_damage};

    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        progress.reports += log->blocks[family].run != NULL;
        progress.damaged_lines += log->blocks[family].damaged;
    }
    return progress;
}

static bool captured_since_start(const struct log *log)
{
    return capture_reader_progress(log->capture).flushes > log->flushes_before_start;
}

void log_add_run(struct log *log, struct found_run found)
{
    bool is_echo = found.may_echo_capture && captured_since_start(log);

    log->reports++;
    log->echoes += is_echo;
    if (is_echo || (log->counting_only && log->found->len))
        run_free(found.run);
    else
        g_array_append_val(log->found, found);
}

/* Those that came before the capture's first flush; log_add_run drops the later ones. */
static void drop_echoes(struct log *log)
{
    for (guint i = log->found_before_start; i < log->found->len; i++) {
        struct found_run *found = &g_array_index(log->found, struct found_run, i);

        if (found->may_echo_capture) {
            g_clear_pointer(&found->run, run_free);
            log->echoes++;
        }
    }
}

void log_restart(struct log *log)
{
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        block_close(log, family);
    if (captured_since_start(log))
        drop_echoes(log);
    log->flushes_before_start = capture_reader_progress(log->capture).flushes;
    log->found_before_start = log->found->len;
    log->setting = (struct setting){.origin = log->setting.origin};
    log->delegate_events_stated = 0;
    log->follow = NULL;
    log->kit_inferences = UNKNOWN;
    counters_clear(&log->kit_overflows);
    g_clear_pointer(&log->layer_rows, run_free);
}

static int by_line(const void *a, const void *b)
{
    double first = ((const struct found_run *)a)->line;
    double second = ((const struct found_run *)b)->line;

    return (first > second) - (first < second);
}

static void move_runs_before(struct log *log, double line, GPtrArray *runs)
{
    for (guint i = 0; i < log->found->len; i++) {
        struct found_run *found = &g_array_index(log->found, struct found_run, i);

        if (found->run && found->line < line)
            g_ptr_array_add(runs, g_steal_pointer(&found->run));
    }
}

static void report_leftovers(const struct log *log, const GError *capture_error, struct run *run)
{
    if (capture_error)
        findings_add(run->findings, FINDING_CAPTURE_LOSS,
                     "Only the log's text reports are shown: %s.", capture_error->message);
    if (log->stray_damage > 0)
        findings_add(run->findings, FINDING_LOG_DAMAGED,
                     "The log also holds %s garbled line%s of reports that could not be read.",
                     grouped(log->stray_damage).text, plural(log->stray_damage));
    if (log->echoes > 0)
        findings_add(run->findings, FINDING_TEXT_REPORTS_SKIPPED,
                     "The log's %s text report%s beside the capture %s taken to repeat it, and "
                     "left out.",
                     grouped(log->echoes).text, plural(log->echoes),
                     log->echoes == 1 ? "is" : "are");
}

bool log_finish(struct log *log, GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) captured = runs_new();
    g_autoptr(GError) capture_error = NULL;
    guint first = runs->len;

    lines_finish(&log->lines);
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        block_close(log, family);
    if (capture_reader_finish(log->capture, captured, &capture_error) && captured_since_start(log))
        drop_echoes(log);
    if (captured->len)
        log->stray_damage = 0;

    g_array_sort(log->found, by_line);
    move_runs_before(log, log->first_capture_line, runs);
    g_ptr_array_extend_and_steal(runs, g_steal_pointer(&captured));
    move_runs_before(log, INFINITY, runs);
    if (runs->len == first)
        return capture_error ? fail(error, "%s", capture_error->message)
                             : refuse_for_lack_of_report(log, error);
    report_leftovers(log, capture_error, runs->pdata[first]);
    return true;
}
