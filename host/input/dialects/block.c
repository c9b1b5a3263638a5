/* A report block, from its first line to the run that it becomes. */
#include "input/dialects/reader.h"

#define LARGEST_EXACT 0x1p53

/* Logs get joined. One program prints one family of NPU reports, so a report of another family
 * with no banner of its own is not from the system described so far. */
static struct setting claim_setting(struct setting *setting, enum family family)
{
    if (family == FAMILY_TICKS || family == FAMILY_MONITOR) /* they accompany the others */
        return *setting;
    if (setting->reporter != FAMILY_NONE && setting->reporter != family)
        *setting = (struct setting){.origin = setting->origin};
    struct setting found = *setting;
    setting->reporter = family;
    return found;
}

struct block *block_for(struct log *log, enum family family, const char *dialect,
                        const struct match *match)
{
    struct block *block = &log->blocks[family];

    if (!block->run) {
        block->run = run_new(log->file, dialect);
        block->setting = claim_setting(&log->setting, family);
        block->first_line = match->line->number;
        block->cpu_active = UNKNOWN;
        layer_rows_attach(log, block);
    }
    block->last_line = match->line->number;
    block->damaged += match->damaged;
    block->open_ended |= match->open_ended;
    return block;
}

struct block *block_at_stage(struct log *log, enum family family, const char *dialect,
                             const struct match *match, int stage)
{
    if (log->blocks[family].stage >= stage)
        block_close(log, family);
    struct block *block = block_for(log, family, dialect, match);
    block->stage = stage;
    block->seen |= G_GUINT64_CONSTANT(1) << stage;
    return block;
}

double block_count(struct block *block, double figure)
{
    if (figure < 0 || figure > LARGEST_EXACT) {
        block->damaged++;
        return UNKNOWN;
    }
    return figure;
}

double block_cpu_cycles(struct block *block, double figure)
{
    if (figure < 0 && figure >= INT32_MIN) /* 32 bits, printed with %d */
        return figure + 0x1p32;
    block->cpu_wrapped |= figure < 0 || figure > LARGEST_EXACT;
    /* 0 is what a CPU without a cycle counter reads, and what a hook that never ran leaves. */
    return figure > 0 && figure <= LARGEST_EXACT ? figure : UNKNOWN;
}

struct trace *block_trace(struct block *block)
{
    struct run *run = block->run;

    if (!run->streams) {
        run->mode = g_intern_static_string("sampled");
        run_stream_add_trace(run_add_stream(run));
    }
    return ((struct run_stream *)run->streams->pdata[0])->traces->pdata[0];
}

static bool has_figures(const struct run *run)
{
    for (size_t i = 0; i < run->counters.count; i++)
        if (known(run->counters.items[i].value))
            return true;
    return known(run->npu_cycles) || known(run->cpu_cycles) || known(run->cpu_operator_cycles) ||
           known(run->milliseconds) || run->streams || run->regions;
}

static bool are_families_apart(enum npu_kind a, enum npu_kind b)
{
    return a && b && (a == NPU_U85) != (b == NPU_U85);
}

static void name_counters_and_npu(const struct log *log, struct block *block)
{
    struct run *run = block->run;

    /* Events that the banner's NPU does not have show that the banner is an earlier program's. */
    if (block->setting.reporter != FAMILY_NONE &&
        are_families_apart(block->setting.npu.kind,
                           event_names_family(log->event_names, &run->counters)))
        block->setting = (struct setting){.origin = block->setting.origin};
    struct npu logged = block->setting.npu, given = log->options->npu;
    bool agrees = npu_agrees(logged, given);

    run->npu = logged;
    if (agrees && !run->npu.kind)
        run->npu.kind = given.kind;
    if (agrees && !run->npu.macs_per_cycle)
        run->npu.macs_per_cycle = given.macs_per_cycle;
    event_names_apply(log->event_names, block->names, &block->setting.events, run);

    enum npu_kind family = event_names_family(log->event_names, &run->counters);
    if (!logged.kind && are_families_apart(family, run->npu.kind)) {
        run->npu = logged;
        agrees = false;
    }
    if (!run->npu.kind && family == NPU_U85)
        run->npu.kind = NPU_U85;
    if (!agrees)
        findings_add(run->findings, FINDING_NPU_MISMATCH,
                     "The log, by its banner or its events, is not from the %s that --npu or the "
                     "model names.",
                     npu_title(given).text);
}

static void apply_setting(const struct setting *setting, struct run *run)
{
    run->origin = setting->origin;
    if (!known(run->cpu_hz) && setting->cpu_hz > 0 && !setting->clock_is_assumed)
        run->cpu_hz = setting->cpu_hz;
    if (setting->stream_bytes > 0) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];

        run_add_label(run, "last_stream_bytes",
                      g_ascii_dtostr(text, sizeof text, setting->stream_bytes));
    }
    if (setting->cpu_operators > 0)
        findings_add(run->findings, FINDING_LISTED_CPU_OPERATORS,
                     "The start-up banner lists %s operator%s that the CPU runs, the first being "
                     "%s. The NPU's figures leave %s out.",
                     grouped(setting->cpu_operators).text, plural(setting->cpu_operators),
                     setting->first_cpu_operator, setting->cpu_operators == 1 ? "it" : "them");
}

static void report_faults(const struct block *block, struct run *run)
{
    if (block->damaged > 0)
        findings_add(run->findings, FINDING_LOG_DAMAGED,
                     "The report at line %s has %s garbled or missing line%s, whose figures are "
                     "left out.",
                     grouped(block->first_line).text, grouped(block->damaged).text,
                     plural(block->damaged));
    else if (block->incomplete)
        findings_add(run->findings, FINDING_LOG_INCOMPLETE,
                     "The report at line %s lacks some of the lines that its firmware prints.",
                     grouped(block->first_line).text);
    if (block->open_ended)
        findings_add(run->findings, FINDING_LOG_UNENDED,
                     "The log stops at a digit, with no line ending. If it was cut there, the "
                     "figure on line %s is too small.",
                     grouped(block->last_line).text);
    if (block->cpu_wrapped)
        findings_add(run->findings, FINDING_CPU_CLOCK,
                     "The CPU's cycle counter wrapped during the measurement, so a CPU figure is "
                     "left out.");
}

static bool adapters_print(enum family family)
{
    return family == FAMILY_PMU_REPORT || family == FAMILY_KIT || family == FAMILY_TICKS;
}

void block_emit(struct log *log, struct block *block)
{
    struct run *run = block->run;
    enum family family = (enum family)(block - log->blocks);

    if (has_figures(run)) {
        name_counters_and_npu(log, block);
        apply_setting(&block->setting, run);
        report_faults(block, run);
        layer_rows_explain(block);
        log->reported_damage += block->damaged;
        log_add_run(log, (struct found_run){run, block->first_line, adapters_print(family)});
    } else {
        log->stray_damage += block->damaged;
        run_free(run);
    }
    block->run = NULL;
}

void block_close(struct log *log, enum family family)
{
    struct block *block = &log->blocks[family];

    if (!block->run)
        return;
    if (block->finish)
        block->finish(log, block);
    block_emit(log, block);
    block_clear(block);
}

void block_clear(struct block *block)
{
    run_free(block->run);
    g_clear_pointer(&block->operators, g_array_unref);
    counters_clear(&block->upcoming);
    counters_clear(&block->overflows);
    counters_clear(&block->device_events);
    if (block->event_list)
        g_string_free(block->event_list, TRUE);
    *block = (struct block){0};
}
