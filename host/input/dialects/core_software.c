/* The operator profilers of Arm's core software, whose lines ExecuTorch took over. */
#include "input/dialects/pmu_report.h"

#define DIALECT "core-software"

static struct block *software_block(struct log *log, const struct match *match, int stage)
{
    struct block *block = stage == STAGE_OPERATORS ? pmu_report_block_again(log, match, stage)
                                                   : pmu_report_block(log, match, stage);

    if (!g_str_equal(block->run->dialect, EXECUTORCH_DIALECT))
        block->run->dialect = g_intern_static_string(DIALECT);
    return block;
}

static double read_cpu_total(struct block *block, struct match *match)
{
    double cycles = block_cpu_cycles(block, match->values[0]);

    match_more(match, " CPU");
    match_more(match, " cycles");
    match_more(match, " total");
    return executorch_check_total(block, match, cycles);
}

static bool take_header(struct log *log, struct match *match)
{
    software_block(log, match, STAGE_OPERATOR_HEADER);
    return true;
}

/* They come before the operator's time, which is then in NPU cycles. */
static bool take_operator_counter(struct log *log, struct match *match)
{
    if (match->values[0] >= MAX_NUMBERED_COUNTERS)
        return false;
    struct block *block = software_block(log, match, STAGE_OPERATORS);

    operators_add_counter(block, (unsigned)match->values[0], match->values[1], match->line);
    return true;
}

static bool take_operator(struct log *log, struct match *match)
{
    size_t length;
    const char *name = match_name_before(match, &length);

    if (!length)
        return false;
    struct block *block = software_block(log, match, STAGE_OPERATORS);
    double cycles = read_cpu_total(block, match);

    operators_add(log, block, name, length, cycles, match->line);
    return true;
}

static bool take_operator_total(struct log *log, struct match *match)
{
    struct block *block = software_block(log, match, STAGE_OPERATOR_TOTAL);

    block->run->cpu_operator_cycles = read_cpu_total(block, match);
    return true;
}

static bool take_runtime(struct log *log, struct match *match)
{
    bool is_whole = match_more(match, " CPU cycles");

    if (!is_whole && !match_more(match, " cycles")) {
        /* Other programs print these words too, with other units. */
        if (block_of(log, FAMILY_PMU_REPORT)->stage != STAGE_OPERATOR_TOTAL || !match->damaged)
            return false;
    }
    struct block *block = software_block(log, match, STAGE_RUNTIME);
    double cycles = read_cpu_total(block, match);

    /* Until May 2022 it was the sum of the operators, NPU cycles among them if they were those. */
    if (is_whole)
        block->run->cpu_cycles = cycles;
    else if (!operators_use_npu_clock(block))
        block->run->cpu_operator_cycles = cycles;
    return true;
}

const struct form core_software_forms[] = {
    {"Profiler report, CPU cycles per operator:", take_header, 0},
    {"ethos-u : ethosu_pmu_cntr@ : #", take_operator_counter, 0},
    {"cycle_cnt : #", take_operator, 0},
    {"Operator(s) total: #", take_operator_total, 0},
    {"Inference runtime: #", take_runtime, 0},
    {0},
};
