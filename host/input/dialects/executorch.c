/* The lines that only ExecuTorch's Arm runner prints. Every figure is a total. */
#include <string.h>

#include "input/dialects/reader.h"

#define LIST_CHARACTERS G_CSET_A_2_Z G_CSET_DIGITS "_, "

enum {
    LONGEST_LIST = 1024
};

enum delegate_line {
    DELEGATE_CALLS,
    DELEGATE_CYCLES,
    DELEGATE_COUNTER,
    DELEGATE_DEVICE_COUNTER,
    DELEGATE_INPUTS,
    DELEGATE_OUTPUTS,
};

static struct block *claim(struct block *block)
{
    block->run->dialect = g_intern_static_string(EXECUTORCH_DIALECT);
    return block;
}

double executorch_check_total(struct block *block, struct match *match, double total)
{
    double inferences = block->run->inferences;

    if (!known(total) || !match_more(match, " ( % per inference)"))
        return total;
    double mean = match->values[match->count - 1];
    claim(block)->per_inference = true;
    /* The mean has two decimals, but some ports compute it in single precision. */
    if (fabs(total / inferences - mean) > 0.01 + mean * 1e-6) {
        block->damaged++;
        return UNKNOWN;
    }
    if (mean >= 1)
        block->implied_inferences = round(total / mean);
    return total;
}

static bool take_inferences(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block(log, match, STAGE_INFERENCES));

    block->run->inferences = block_count(block, match->values[0]);
    return true;
}

static bool take_delegations(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block(log, match, STAGE_DELEGATIONS));

    block->run->jobs = executorch_check_total(block, match, block_count(block, match->values[0]));
    return true;
}

static struct copies read_copies(struct block *block, const double *values)
{
    return (struct copies){block_count(block, values[0]), block_count(block, values[1])};
}

static bool take_copies(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block(log, match, match->detail));
    struct run *run = block->run;

    *(match->detail == STAGE_INPUT_COPIES ? &run->inputs : &run->outputs) =
        read_copies(block, match->values);
    return true;
}

static bool take_wait(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block(log, match, STAGE_WAIT));

    match_more(match, " CPU cycles");
    block->run->cpu_wait_cycles =
        executorch_check_total(block, match, block_cpu_cycles(block, match->values[0]));
    return true;
}

static bool take_device(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block_again(log, match, STAGE_DEVICES));
    double failures = match->values[3];

    if (failures > 0)
        findings_add(block->run->findings, FINDING_FAILED_JOBS,
                     "%s job%s failed, and the figures include %s.", grouped(failures).text,
                     plural(failures), failures == 1 ? "it" : "them");
    return true;
}

static bool overflowed(struct block *block, struct match *match, const char *what)
{
    if (!match_more(match, " (overflow: 1)"))
        return false;
    findings_add(block->run->findings, FINDING_COUNTER_OVERFLOW,
                 "The firmware saw %s overflow, so it is left out.", what);
    return true;
}

static bool take_device_cycles(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block_again(log, match, STAGE_DEVICES));

    block->cycles_overflowed |= overflowed(block, match, "the cycle counter");
    return true;
}

/* Sums over NPUs, as long as they all count the same event there. The report does not say what its
 * numbers for events are numbers in, so they give no names. */
static void add_device_counter(struct block *block, struct match *match, struct counters *counters)
{
    const double *values = match->values + match->count - 3;

    if (values[0] >= MAX_NUMBERED_COUNTERS)
        return;
    const char *name = numbered_counter((unsigned)values[0]);
    double value = block_count(block, values[2]);
    if (!counters_find(&block->device_events, name))
        counters_set(&block->device_events, name, values[1]);
    if (overflowed(block, match, name) || counters_get(&block->device_events, name) != values[1])
        value = UNKNOWN;
    counters_add(counters, name, value);
}

static bool take_device_counter(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block_again(log, match, STAGE_DEVICES));

    add_device_counter(block, match, &block->run->counters);
    return true;
}

static struct run_region *delegate_region(struct run *run, double index)
{
    guint count = length_of(run->regions);
    struct run_region *region = count ? run->regions->pdata[count - 1] : NULL;

    if (region && region->index == index)
        return region;
    g_autofree char *name = g_strdup_printf("delegate %.0f", index);
    region = run_add_region(run, REGION_DELEGATE, name);
    region->index = index;
    return region;
}

static bool take_delegate(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block_again(log, match, STAGE_DELEGATES));
    struct run_region *region = delegate_region(block->run, match->values[0]);
    const double *values = match->values + 1;

    switch ((enum delegate_line)match->detail) {
    case DELEGATE_CALLS:
        region->count = block_count(block, values[0]);
        region->jobs = block_count(block, values[1]);
        break;
    case DELEGATE_CYCLES:
        region->npu_cycles = block_count(block, values[0]);
        break;
    case DELEGATE_COUNTER:
        if (values[0] < MAX_NUMBERED_COUNTERS)
            counters_set(&region->counters, numbered_counter((unsigned)values[0]),
                         block_count(block, values[1]));
        break;
    case DELEGATE_DEVICE_COUNTER:
        add_device_counter(block, match, &region->counters);
        break;
    case DELEGATE_INPUTS:
        region->inputs = read_copies(block, values);
        break;
    case DELEGATE_OUTPUTS:
        region->outputs = read_copies(block, values);
        break;
    }
    return true;
}

static bool take_capacity_notice(struct log *log, struct match *match)
{
    struct run *run = log->blocks[FAMILY_PMU_REPORT].run;

    if (run && !findings_find(run->findings, FINDING_BUFFER_FULL))
        findings_add(run->findings, FINDING_BUFFER_FULL, "%s",
                     match->detail ? "The firmware had no room for some delegates. They are in "
                                     "the totals, but are not listed."
                                   : "The firmware had no room for some jobs' counts, so the "
                                     "totals are too low.")
            ->severity = match->detail ? SEVERITY_WARNING : SEVERITY_DAMAGE;
    return true;
}

/* Returns whether the list may go on, in the next line. */
static bool extend_list(GString *list, const char *text)
{
    size_t length = strspn(text, LIST_CHARACTERS);

    g_string_append_len(list, text, (gssize)MIN(length, LONGEST_LIST));
    if (text[length] == ']')
        g_string_append_c(list, ',');
    return !text[length] && list->len < LONGEST_LIST;
}

static void follow_wrapped_list(struct log *log, const struct line *line)
{
    GString *list = log->blocks[FAMILY_PMU_REPORT].event_list;
    char stop = line->text[strspn(line->text, LIST_CHARACTERS)];

    if (!list || (stop && stop != ']') || !extend_list(list, line->text))
        log->follow = NULL;
}

static bool take_event_list(struct log *log, struct match *match)
{
    struct block *block = claim(pmu_report_block(log, match, STAGE_EVENT_LIST));

    block->event_list = g_string_new(NULL);
    if (extend_list(block->event_list, match->rest))
        log->follow = follow_wrapped_list;
    return true;
}

/* A name counts only if its comma arrived. Damage can run two names into one, and so shift the
 * rest: a list that is too short is trusted only up to its first strange name. */
static void read_event_list(const struct log *log, struct block *block)
{
    g_auto(GStrv) words = g_strsplit(block->event_list->str, ",", MAX_NUMBERED_COUNTERS + 1);
    guint count = MAX(g_strv_length(words), 1) - 1;
    bool too_short = count < MAX_NUMBERED_COUNTERS &&
                     counters_find(&block->run->counters, numbered_counter(count));

    for (guint i = 0; i < count; i++) {
        const char *name = event_without_prefix(g_strstrip(words[i]));

        if (!*name || strchr(name, ' ') || (too_short && !event_is_known(log->event_names, name)))
            break;
        block->names[i] = event_names_keep(log->event_names, name);
    }
    block->incomplete |= too_short || count > block->run->counters.count;
}

/* Until August 2025 "NPU Inferences" counted jobs, and nothing counted inferences. */
static void settle_inferences(struct block *block)
{
    struct run *run = block->run;

    if (!known(run->inferences) && block->implied_inferences > 1)
        run->inferences = block->implied_inferences;
    if (block->per_inference || block_has(block, STAGE_DELEGATIONS))
        return;
    run->jobs = run->inferences;
    if (run->jobs == 1 || !known(run->jobs))
        return;
    run->inferences = UNKNOWN;
    if (run->jobs > 1)
        findings_add(run->findings, FINDING_JOBS_NOT_INFERENCES,
                     "In this runner 'NPU Inferences' counts NPU jobs. The figures are totals "
                     "over all %s.",
                     grouped(run->jobs).text);
}

void executorch_finish(struct log *log, struct block *block)
{
    struct run *run = block->run;

    settle_inferences(block);
    /* Its one operator line is the time in the back end. */
    if (!known(run->cpu_operator_cycles))
        run->cpu_operator_cycles = operators_sum(block);
    if (block->event_list)
        read_event_list(log, block);
    else if (block_has(block, STAGE_INFERENCES) && !block_has(block, STAGE_DEVICES) &&
             (run->counters.count || !known(run->cpu_cycles)))
        block->incomplete = true;
    if (run->jobs == 0)
        findings_add(run->findings, FINDING_NO_JOBS,
                     "The runner saw no NPU job: nothing was delegated, or the driver's hooks "
                     "were not linked.");
}

/* The back end on Linux prints this alone, for each job. */
static bool take_linux_cycles(struct log *log, struct match *match)
{
    block_close(log, FAMILY_LINUX);
    struct block *block = block_for(log, FAMILY_LINUX, EXECUTORCH_DIALECT, match);

    block->run->jobs = 1;
    block->run->npu_cycles = block_count(block, match->values[0]);
    block_close(log, FAMILY_LINUX);
    return true;
}

const struct form executorch_forms[] = {
    {"NPU Inferences : #", take_inferences, 0},
    {"NPU delegations : #", take_delegations, 0},
    {"Ethos-U input copy: # calls, # bytes", take_copies, STAGE_INPUT_COPIES},
    {"Ethos-U output copy: # calls, # bytes", take_copies, STAGE_OUTPUT_COPIES},
    {"cpu_wait_for_npu_cntr : #", take_wait, 0},
    {"Ethos-U NPU 0x&: product @, invocations @, failures #", take_device, 0},
    {"Ethos-U NPU 0x& PMU cycles: #", take_device_cycles, 0},
    {"Ethos-U NPU 0x& PMU counter @ event @: #", take_device_counter, 0},
    {"Ethos-U delegate @: # backend invocations, # NPU", take_delegate, DELEGATE_CALLS},
    {"Ethos-U delegate @ PMU cycles: #", take_delegate, DELEGATE_CYCLES},
    {"Ethos-U delegate @ PMU counter @: #", take_delegate, DELEGATE_COUNTER},
    {"Ethos-U delegate @ NPU 0x& PMU counter @ event @: #", take_delegate, DELEGATE_DEVICE_COUNTER},
    {"Ethos-U delegate @ input copy: # calls, # bytes", take_delegate, DELEGATE_INPUTS},
    {"Ethos-U delegate @ output copy: # calls, # bytes", take_delegate, DELEGATE_OUTPUTS},
    {"Ethos-U per-delegate profiling exceeded", take_capacity_notice, true},
    {"Ethos-U per-delegate PMU device/layout capacity exceeded", take_capacity_notice, true},
    {"Ethos-U PMU record buffer overflowed", take_capacity_notice, false},
    {"Ethos-U PMU device/layout capacity exceeded", take_capacity_notice, false},
    {"Ethos-U PMU Events : [", take_event_list, 0},
    {"Ethos-U cycle counter: #", take_linux_cycles, 0},
    {"Ethos-U Linux delegate cycle counter: #", take_linux_cycles, 0},
    {0},
};
