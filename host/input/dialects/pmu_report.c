/* The cycle count and numbered counters that Zephyr's sample prints for each job. ExecuTorch and
 * Arm's core software print the same lines, and Arm's monitor the counters alone. */
#include "input/dialects/pmu_report.h"

#define DIALECT "pmu-report"
#define COUNTER_STAGES (((G_GUINT64_CONSTANT(1) << MAX_NUMBERED_COUNTERS) - 1) << STAGE_COUNTER_0)

enum {
    FEWEST_COUNTERS = 4
};

struct pmu_report {
    bool figures_go_on; /* a mean follows them, so one that ends its line was cut */
    bool counters_differ;
};

static struct pmu_report *report_of(struct block *block)
{
    static const struct state_type type = {sizeof(struct pmu_report), NULL};

    return state_of(&block->states, &type);
}

static bool has_counters_alone(const struct block *block)
{
    return block->run && !(block->seen & ~COUNTER_STAGES) &&
           g_str_equal(block->run->dialect, DIALECT);
}

static void finish_monitor(struct block *block)
{
    struct run *run = block->run;

    run->dialect = g_intern_static_string("monitor");
    findings_add(run->findings, FINDING_PARTIAL_REPORT,
                 "The figures are the last of %s samples by Arm's monitor, and miss whatever ran "
                 "after it. Its Event Recorder back end adds cycles and QREAD, and so layers.",
                 grouped(block->rows + 1).text);
    if (report_of(block)->counters_differ || run->counters.count < 2)
        return;
    run->counters.count = 1;
    findings_add(run->findings, FINDING_MONITOR_FAULT,
                 "Every line of each sample has counter 0's value, as the monitor printed from "
                 "September 2022. The other counters are left out.");
}

static void finish_operators(struct log *log, struct block *block)
{
    bool delimited = block_has(block, STAGE_OPERATOR_HEADER) ||
                     block_has(block, STAGE_OPERATOR_TOTAL) || block_has(block, STAGE_RUNTIME);

    operators_finish(log, block, delimited, NULL);
}

static void finish(struct log *log, struct block *block)
{
    guint64 counters = (block->seen & COUNTER_STAGES) >> STAGE_COUNTER_0;
    bool has_gap = (counters & (counters + 1)) != 0;
    bool has_enough = counters >> (FEWEST_COUNTERS - 1) || block_has(block, STAGE_DEVICES);

    block->incomplete |= has_gap || (block_has(block, STAGE_PMU_HEADER) &&
                                     (!block_has(block, STAGE_CYCLES) || !has_enough));
    block->is_job = g_str_equal(block->run->dialect, DIALECT) && block_has(block, STAGE_CYCLES);
    if (block->rows > 0 && has_counters_alone(block))
        finish_monitor(block);
    else if (g_str_equal(block->run->dialect, EXECUTORCH_DIALECT))
        executorch_finish(log, block);
    else
        finish_operators(log, block);
}

struct block *pmu_report_block(struct log *log, const struct match *match, int stage)
{
    struct block *block =
        block_at_stage(log, FAMILY_PMU_REPORT, DIALECT, match, stage, stage <= STAGE_PMU_HEADER);

    block->finish = finish;
    if (log->sign_lines[SIGN_EXECUTORCH] == match->line->number)
        block->run->dialect = g_intern_static_string(EXECUTORCH_DIALECT);
    return block;
}

struct block *pmu_report_block_again(struct log *log, const struct match *match, int stage)
{
    struct block *block = block_of(log, FAMILY_PMU_REPORT);

    block->stage -= block->stage == stage;
    return pmu_report_block(log, match, stage);
}

static bool take_header(struct log *log, struct match *match)
{
    pmu_report_block(log, match, STAGE_PMU_HEADER);
    return take_sign(log, match);
}

static double read_total(struct block *block, struct match *match, double figure)
{
    const char *end = match->rest;

    if (report_of(block)->figures_go_on && !*end && !match->damaged) {
        block->damaged++;
        return UNKNOWN;
    }
    double total = executorch_check_total(block, match, block_count(block, figure));
    report_of(block)->figures_go_on |= match->rest != end;
    return total;
}

static bool take_cycles(struct log *log, struct match *match)
{
    /* The core software prints it after the counters, with a unit. */
    bool late = match_more(match, " cycles") &&
                !block_has(block_of(log, FAMILY_PMU_REPORT), STAGE_CYCLES) &&
                !block_has(block_of(log, FAMILY_PMU_REPORT), STAGE_PMU_HEADER);
    struct block *block = pmu_report_block(log, match, late ? STAGE_LATE_CYCLES : STAGE_CYCLES);

    block->run->npu_cycles = read_total(block, match, match->values[0]);
    return true;
}

static bool take_counter(struct log *log, struct match *match)
{
    struct block *block = block_of(log, FAMILY_PMU_REPORT);
    double value = match->values[1];

    if (match->values[0] >= MAX_NUMBERED_COUNTERS)
        return false;
    unsigned index = (unsigned)match->values[0];
    /* The monitor's counts rise from sample to sample until the next job resets them. */
    if (index == 0 && has_counters_alone(block) &&
        value >= counters_get(&block->run->counters, numbered_counter(0))) {
        block->stage = 0;
        block->rows++;
    }
    block = pmu_report_block(log, match, STAGE_COUNTER_0 + (int)index);
    struct counters *counters = &block->run->counters;
    value = read_total(block, match, value);
    counters_set(counters, numbered_counter(index), value);
    report_of(block)->counters_differ |= known(value) && value != counters->items[0].value;
    return true;
}

const struct form pmu_report_forms[] = {
    {"Ethos-U PMU report:", take_header, SIGN_PMU_HEADER},
    {"ethosu_pmu_cycle_cntr : #", take_cycles, 0},
    {"ethosu_pmu_cntr@ : #", take_counter, 0},
    {0},
};
