/* Says what bounds each row, the NPU's time, and the whole inference. */
#include "explain/loads.h"

/* Rows decide for the run when those with a verdict cover this much of its time. */
#define MIN_DECIDED_SHARE 0.6
#define MAJORITY 0.5
#define MIN_MENTIONED_SHARE 0.1
#define DOMINANT_TRAFFIC 0.8

static const struct {
    enum finding_kind finding;
    const char *title;
} bounds[BOUND_COUNT] = {
    [BOUND_UNDECIDED] = {FINDING_BOUND_UNDECIDED, NULL},
    [BOUND_EXTERNAL_MEMORY] = {FINDING_BOUND_EXTERNAL_MEMORY, "external memory"},
    [BOUND_SRAM] = {FINDING_BOUND_SRAM, "SRAM"},
    [BOUND_WEIGHT_DECODING] = {FINDING_BOUND_WEIGHT_DECODING, "weight decoding"},
    [BOUND_MACS] = {FINDING_BOUND_MACS, "the MACs"},
    [BOUND_OUTPUT_UNIT] = {FINDING_BOUND_OUTPUT_UNIT, "the output unit"},
    [BOUND_CPU_OPERATORS] = {FINDING_BOUND_CPU_OPERATORS, "CPU operators"},
    [BOUND_COPIES] = {FINDING_BOUND_COPIES, "copies"},
};

static void judge_in_isolation(const struct study *study, struct row_study *item)
{
    struct row *row = item->row;
    struct activity activity = activity_in_isolation(study->profile, row);
    g_autofree char *evidence = NULL;

    if (row->isolated.near_fixed_cost)
        evidence = g_strdup("Most of its time is the cost of starting a segment.");
    else
        item->bound = loads_judge(study, &activity, &row->work, &evidence);
    if (!evidence || (row->metrics.evidence && !item->bound))
        return;
    g_autofree char *marked = g_strconcat(evidence, " (Isolated counts.)", NULL);
    row->metrics.evidence = g_intern_string(marked);
}

static void judge_row(const struct study *study, struct row_study *item)
{
    struct row *row = item->row;
    g_autofree char *evidence = NULL;

    if (row->kind == ROW_REMAINDER || !known(known_or(row->in_place.cycles, row->isolated.cycles)))
        return;
    if (known(row->in_place.cycles) && item->activity.blurred)
        evidence = g_strdup("It is too short to judge at this sampling rate.");
    else if (known(row->in_place.cycles))
        item->bound = loads_judge(study, &item->activity, &row->work, &evidence);
    row->metrics.evidence = g_intern_string(evidence);
    if (!item->bound && known(row->isolated.cycles))
        judge_in_isolation(study, item);
    row->metrics.bound = item->bound;
}

static void append_sentence(GString *text, const char *sentence)
{
    if (sentence)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", sentence);
}

static double share_of(const struct row *row)
{
    return known_or(row->in_place.share, known_or(row->isolated.share, 0));
}

/* Averages over a whole network hide that its layers wait for different things. */
static enum bound judge_by_rows(const struct study *study, GString *evidence)
{
    double shares[BOUND_COUNT] = {0}, decided = 0;
    enum bound leader = BOUND_EXTERNAL_MEMORY;

    for (guint i = 0; i < study->row_count; i++)
        shares[study->rows[i].bound] += share_of(study->rows[i].row);
    for (enum bound bound = BOUND_EXTERNAL_MEMORY; bound < BOUND_COUNT; bound++) {
        decided += shares[bound];
        if (shares[bound] > shares[leader])
            leader = bound;
    }
    if (shares[leader] < MIN_MENTIONED_SHARE)
        return BOUND_UNDECIDED;

    g_string_append_printf(evidence, "Layers bound by %s take %s of %s", bounds[leader].title,
                           percent_text(shares[leader]).text,
                           known(study->profile->row_cycles) ? "the NPU's time"
                                                             : "the isolated cycles");
    for (enum bound bound = BOUND_EXTERNAL_MEMORY; bound < BOUND_COUNT; bound++)
        if (bound != leader && shares[bound] >= MIN_MENTIONED_SHARE)
            g_string_append_printf(evidence, ", by %s %s", bounds[bound].title,
                                   percent_text(shares[bound]).text);
    g_string_append_c(evidence, '.');
    return decided >= MIN_DECIDED_SHARE || shares[leader] >= MAJORITY ? leader : BOUND_UNDECIDED;
}

static void describe_traffic(const struct study *study, GString *evidence)
{
    const struct activity *run = &study->activity;
    double external = port_beats(&run->ports[PORT_EXTERNAL]);
    double share = ratio(external, external + port_beats(&run->ports[PORT_SRAM]));
    double rate = study->profile->metrics.ports[PORT_EXTERNAL].bytes_per_cycle;

    if (!(share >= DOMINANT_TRAFFIC) || known(study->speeds[PORT_EXTERNAL]))
        return;
    g_string_append_printf(evidence, "%sExternal memory carries %s of the traffic",
                           evidence->len ? " " : "", percent_text(share).text);
    if (known(rate))
        g_string_append_printf(evidence,
                               ", at %s B/cycle; if that is near its limit, it is "
                               "the bound",
                               three_digits_text(rate).text);
    g_string_append_c(evidence, '.');
}

static const char *what_would_decide(const struct study *study)
{
    const struct activity *run = &study->activity;
    bool has_units = known(run->macs + run->output_unit + run->decoder);
    bool has_beats = known(run->ports[PORT_SRAM].read_beats + run->ports[PORT_EXTERNAL].read_beats);
    bool has_holds =
        known(run->ports[PORT_SRAM].held_cycles + run->ports[PORT_EXTERNAL].held_cycles);
    bool has_speeds = known(study->speeds[PORT_SRAM] + study->speeds[PORT_EXTERNAL]);

    if (has_units && has_beats && has_holds && known(study->profile->isolated_cycles))
        return "No one resource dominates.";
    if (has_units && has_beats && (has_holds || has_speeds) &&
        !known(study->profile->isolated_cycles))
        return known(study->profile->row_cycles)
                   ? "No one resource dominates. Isolated mode judges short layers too."
                   : "No one resource dominates on average. Sampled mode judges each layer.";
    if (counters_find(&study->profile->run->counters, "cntr0"))
        return "To decide, name the counters with --events, or count the 'bottleneck' preset.";
    if (has_beats && study->npu.kind == NPU_UNKNOWN)
        return "To decide, count the 'bottleneck' preset, or give --npu, --external-speed and "
               "--sram-speed.";
    if (has_units && has_beats && !has_speeds)
        return "To decide, count the 'stalls' preset too, or give --external-speed and "
               "--sram-speed.";
    if (has_beats && !has_speeds)
        return "To decide, count the 'bottleneck' preset, or give --external-speed and "
               "--sram-speed.";
    return "To decide, count the 'bottleneck' preset.";
}

static enum bound judge_npu(struct study *study, GString *evidence)
{
    g_autofree char *overall = NULL;
    enum bound by_rows = judge_by_rows(study, evidence);
    enum bound by_totals = loads_judge(study, &study->activity, &study->work, &overall);

    if (!by_rows || by_rows == by_totals)
        append_sentence(evidence, overall);
    if (!by_rows && !by_totals) {
        describe_traffic(study, evidence);
        append_sentence(evidence, what_would_decide(study));
    }
    return by_rows ? by_rows : by_totals;
}

/* Returns whether the inference spends less of its time on the NPU than on one other thing. */
static bool judge_cpu(const struct study *study, enum bound *bound, GString *evidence)
{
    double waiting = study_part_cycles(study, PART_NPU_JOB);
    double operators = known_or(study_part_cycles(study, PART_CPU_OPERATOR), 0);
    double copies = known_or(study_part_cycles(study, PART_COPY), 0);
    double untimed = known_or(study_part_cycles(study, PART_BACKEND), 0) +
                     known_or(study_part_cycles(study, PART_OTHER), 0);
    double most = fmax(untimed, fmax(operators, copies));
    double all = waiting + operators + copies + untimed;

    if (study->cpu_time != CPU_TIME_CREDIBLE || !(most > waiting))
        return false;
    *bound = most == operators ? BOUND_CPU_OPERATORS
             : most == copies  ? BOUND_COPIES
                               : BOUND_UNDECIDED;
    g_string_printf(evidence, "%s %s of the inference, and the NPU's jobs %s.",
                    *bound ? "They take" : "CPU work that was not timed apart takes",
                    percent_text(most / all).text, percent_text(waiting / all).text);
    if (!*bound)
        append_sentence(evidence, "Time the runtime's operators and copies with its adapter.");
    return true;
}

void study_judge(struct study *study)
{
    struct metrics *metrics = &study->profile->metrics;
    g_autoptr(GString) evidence = g_string_new(NULL);

    for (guint i = 0; i < study->row_count; i++)
        judge_row(study, &study->rows[i]);
    if (!known(study->activity.cycles) &&
        !known(known_or(study->profile->row_cycles, study->profile->isolated_cycles)))
        return;

    enum bound bound = study->npu_bound = judge_npu(study, evidence);
    bool off_npu = judge_cpu(study, &bound, evidence);
    metrics->bound = bound;
    metrics->evidence = g_intern_string(evidence->str);

    if (!bound) {
        findings_add(study->findings, bounds[bound].finding, "%s %s",
                     off_npu ? "The NPU is not the bound."
                             : "These counters cannot say what bounds the run.",
                     evidence->str);
        return;
    }
    double share = 0;
    for (guint i = 0; i < study->row_count; i++)
        share += study->rows[i].bound == bound ? share_of(study->rows[i].row) : 0;
    struct finding *verdict = findings_add(
        study->findings, bounds[bound].finding, "Bound by %s%s. %s", bounds[bound].title,
        share > 0 && share < MAJORITY ? " more than by anything else" : "", evidence->str);
    for (guint i = 0; i < study->row_count; i++)
        if (study->rows[i].bound == bound)
            finding_add_row(verdict, i);
}
