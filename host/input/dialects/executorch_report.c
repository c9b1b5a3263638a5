#include "input/dialects/executorch_report.h"

#include <string.h>

static void report_end(void *state)
{
    struct runner_report *report = state;

    g_strfreev(report->event_list);
    counters_clear(&report->device_events);
}

struct runner_report *runner_report_of(struct block *block)
{
    static const struct state_type type = {sizeof(struct runner_report), report_end};

    return state_of(&block->states, &type);
}

struct simulator *simulator_of(struct log *log)
{
    static const struct state_type type = {sizeof(struct simulator), NULL};

    return state_of(&log->core->states, &type);
}

struct block *executorch_claim(struct block *block)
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
    runner_report_of(executorch_claim(block))->per_inference = true;
    /* The mean has two decimals, but some ports compute it in single precision. */
    if (fabs(total / inferences - mean) > 0.01 + mean * 1e-6) {
        block->damaged++;
        return UNKNOWN;
    }
    if (mean >= 1)
        runner_report_of(block)->implied_inferences = round(total / mean);
    return total;
}

/* A name counts only if its comma arrived. Damage can run two names into one, and so shift the
 * rest: a list that is too short is trusted only up to its first strange name. */
static void read_event_list(const struct log *log, struct block *block)
{
    GStrv words = runner_report_of(block)->event_list;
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

    if (!known(run->inferences) && runner_report_of(block)->implied_inferences > 1)
        run->inferences = runner_report_of(block)->implied_inferences;
    if (runner_report_of(block)->per_inference || block_has(block, STAGE_DELEGATIONS))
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
    if (runner_report_of(block)->cycles_overflowed)
        run->npu_cycles = UNKNOWN;
    /* Its one operator line is the time in the back end. */
    if (!known(run->cpu_operator_cycles))
        run->cpu_operator_cycles = operators_sum(block);
    if (simulator_of(log)->is_fast && !known(run->npu_cycles))
        findings_add(run->findings, FINDING_COUNTERS_DISABLED,
                     "The simulator ran with --fast, so run_fvp.sh removed the NPU's counters from "
                     "the log. Run it again without --fast.");
    else if (runner_report_of(block)->event_list)
        read_event_list(log, block);
    else if (block_has(block, STAGE_INFERENCES) && !block_has(block, STAGE_DEVICES) &&
             (run->counters.count || !known(run->cpu_cycles)))
        block->incomplete = true;
    if (run->jobs == 0)
        findings_add(run->findings, FINDING_NO_JOBS,
                     "The runner saw no NPU job: nothing was delegated, or the driver's hooks "
                     "were not linked.");
}
