/* Which weights to move from external memory into SRAM. */
#include <inttypes.h>

#include "explain/advice/advice.h"

#define CONSTANTS_REGION 0
/* The driver wants a region aligned to this. */
#define ALIGNMENT 16
/* Without a budget, weights are chosen until they bring this much of the possible gain. */
#define UNBUDGETED_GAIN 0.8
/* With fewer external reads than this share of some weights, they are not all out there. */
#define MIN_READ_SHARE 0.9
/* The same for one row, whose counters are less exact. */
#define MIN_ROW_READ_SHARE 0.7

struct range {
    uint64_t start, end;
};

struct candidate {
    guint row;
    GArray *ranges; /* of struct range, merged; empty without the model */
    double bytes;   /* of SRAM that they would take */
    double fetched; /* at least this much is read for them in an inference */
    double gain;    /* a guess in cycles, for choosing only */
    bool streamed;  /* some go straight to a kernel, which may read them many times over */
    bool chosen;
};

static int compare_ranges(const void *first, const void *second)
{
    const struct range *a = first, *b = second;

    return (a->start > b->start) - (a->start < b->start);
}

/* Returns the bytes that they cover. */
static double merge_ranges(GArray *ranges)
{
    struct range *items = (struct range *)(void *)ranges->data;
    guint kept = 0;
    double bytes = 0;

    g_array_sort(ranges, compare_ranges);
    for (guint i = 0; i < ranges->len; i++) {
        if (kept && items[i].start <= items[kept - 1].end)
            items[kept - 1].end = MAX(items[kept - 1].end, items[i].end);
        else
            items[kept++] = items[i];
    }
    g_array_set_size(ranges, kept);
    for (guint i = 0; i < kept; i++)
        bytes += (double)(items[i].end - items[i].start);
    return bytes;
}

static void add_access(struct candidate *candidate, const struct access *access)
{
    const struct range range = {access->address / ALIGNMENT * ALIGNMENT,
                                (access->address + access->bytes + ALIGNMENT - 1) / ALIGNMENT *
                                    ALIGNMENT};

    if (access->region != CONSTANTS_REGION || !access->bytes)
        return;
    candidate->fetched += (double)access->bytes;
    g_array_append_val(candidate->ranges, range);
}

static struct candidate candidate_for(const struct row *row, guint index)
{
    struct candidate candidate = {
        .row = index,
        .ranges = g_array_new(FALSE, FALSE, sizeof(struct range)),
    };

    for (guint i = 0; i < row->operations->len; i++) {
        const struct operation *operation = row->operations->pdata[i];

        add_access(&candidate, &operation->source);
        add_access(&candidate, &operation->weights);
        add_access(&candidate, &operation->scales);
        candidate.streamed |=
            operation->weights.bytes && operation->weights.region == CONSTANTS_REGION;
    }
    candidate.bytes = merge_ranges(candidate.ranges);
    if (!row->operations->len)
        candidate.bytes = candidate.fetched = known_or(row->work.weight_bytes, 0);
    return candidate;
}

static void candidate_clear(void *item)
{
    g_array_unref(((struct candidate *)item)->ranges);
}

static double external_reads(const struct study *study, const struct activity *activity)
{
    return activity->ports[PORT_EXTERNAL].read_beats * study->beat_bytes;
}

/* Measured, with latency and pauses in it, so that the time worked out from it is not too short. */
static double sustained_rate(const struct study *study)
{
    double bytes = 0, cycles = 0;

    for (guint i = 0; i < study->row_count; i++) {
        const struct activity *activity = &study->rows[i].activity;

        if (study->rows[i].bound == BOUND_EXTERNAL_MEMORY &&
            known(external_reads(study, activity))) {
            bytes += external_reads(study, activity);
            cycles += activity->cycles;
        }
    }
    return known_or(ratio(bytes, cycles),
                    ratio(external_reads(study, &study->activity), study->activity.cycles));
}

static double guess_gain(const struct study *study, const struct candidate *candidate, double rate)
{
    const struct row_study *item = &study->rows[candidate->row];
    double fetching = candidate->fetched / rate;
    double working = known_or(fmax(item->activity.macs, item->activity.output_unit),
                              known_or(study_mac_floor(study, &item->row->work), 0));

    if (item->bound && item->bound != BOUND_EXTERNAL_MEMORY)
        return 0;
    if (!known(item->activity.cycles))
        return fetching - working;
    if (candidate->streamed)
        fetching = fmax(fetching, external_reads(study, &item->activity) / rate);
    return fmin(fetching, item->activity.cycles - working);
}

/* Returns how much the run must read for all of them. */
static double find_candidates(const struct study *study, double rate, GArray *candidates)
{
    double fetched = 0;

    for (guint i = 0; i < study->row_count; i++) {
        struct candidate candidate = candidate_for(study->rows[i].row, i);

        if (candidate.bytes > 0) {
            candidate.gain = guess_gain(study, &candidate, rate);
            fetched += candidate.fetched;
            g_array_append_val(candidates, candidate);
        } else {
            candidate_clear(&candidate);
        }
    }
    return fetched;
}

/* For when some weights are in SRAM already. A layer's are read while it runs or just before, so
 * they are outside only if that many bytes were read then and no earlier layer accounts for them.
 * Returns how much the run must read for those that stay candidates. */
static double rule_out_moved(const struct study *study, GArray *candidates)
{
    double unclaimed = 0, fetched = 0;

    for (guint row = 0, next = 0; next < candidates->len; row++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, next);
        double reads = known_or(external_reads(study, &study->rows[row].activity), 0);

        unclaimed += reads;
        if (candidate->row == row) {
            next++;
            if (unclaimed >= candidate->fetched * MIN_ROW_READ_SHARE) {
                unclaimed -= candidate->fetched;
                fetched += candidate->fetched;
            } else {
                candidate->gain = 0;
            }
            /* Commands and neighbours' weights can account for a small layer's reads. */
            if (candidate->gain < study->activity.cycles * MIN_SAVING_SHARE)
                candidate->gain = 0;
        }
        unclaimed = CLAMP(unclaimed, 0, reads);
    }
    return fetched;
}

static int compare_gain_per_byte(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    return (a->gain * b->bytes < b->gain * a->bytes) - (a->gain * b->bytes > b->gain * a->bytes);
}

static int compare_gain(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    return (a->gain < b->gain) - (a->gain > b->gain);
}

/* Takes candidates in their order while they fit, and returns their gain. */
static double fill(GArray *candidates, double budget, double enough)
{
    double gain = 0;

    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

        candidate->chosen = candidate->gain > 0 && candidate->bytes <= budget && gain < enough;
        if (candidate->chosen) {
            budget -= candidate->bytes;
            gain += candidate->gain;
        }
    }
    return gain;
}

/* Leaves the candidates in order of gain. */
static void choose(GArray *candidates, double budget)
{
    double enough = budget > 0 ? INFINITY : fill(candidates, INFINITY, INFINITY) * UNBUDGETED_GAIN;

    /* Many small, dense picks can shut out one large layer that is worth more than all of them. */
    g_array_sort(candidates, compare_gain);
    double largest_first = budget > 0 ? fill(candidates, budget, enough) : 0;
    g_array_sort(candidates, compare_gain_per_byte);
    double densest_first = fill(candidates, budget > 0 ? budget : INFINITY, enough);
    g_array_sort(candidates, compare_gain);
    if (largest_first > densest_first)
        fill(candidates, budget, enough);
}

/* NULL where the ranges would be ambiguous: the delegates of a .pte each have their own region. */
static GPtrArray *list_ranges(const struct study *study, const GArray *candidates)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct range));

    if (!study->model ||
        (study->model->streams->len > 1 && !g_str_has_suffix(study->model->path, ".tflite")))
        return NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

        if (candidate->chosen)
            g_array_append_vals(ranges, candidate->ranges->data, candidate->ranges->len);
    }
    merge_ranges(ranges);

    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ranges->len; i++) {
        const struct range *range = &g_array_index(ranges, struct range, i);

        g_ptr_array_add(texts, g_strdup_printf("0x%" PRIx64 ":0x%" PRIx64, range->start,
                                               range->end - range->start));
    }
    return texts;
}

static void advise_chosen(struct study *study, const GArray *candidates, double rate,
                          double unexplained)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) change = g_string_new(NULL);
    double bytes = 0, reads = unexplained, smallest = UNKNOWN;

    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

        if (candidate->gain >= study->activity.cycles * MIN_SAVING_SHARE)
            smallest = fmin(smallest, candidate->bytes);
        if (candidate->chosen) {
            g_ptr_array_add(names, study->rows[candidate->row].row->short_name);
            bytes += candidate->bytes;
            reads += candidate->fetched;
        }
    }
    if (study->assumptions->sram_budget_bytes > 0 &&
        smallest > study->assumptions->sram_budget_bytes)
        findings_add(
            study->findings, FINDING_SRAM_TOO_SMALL,
            "No layer that waits long for its weights fits in %s of SRAM: the smallest has %s.",
            bytes_text(study->assumptions->sram_budget_bytes).text, bytes_text(smallest).text);
    if (!names->len)
        return;
    g_string_printf(change, "Move %s of weights into SRAM: those of ", bytes_text(bytes).text);
    append_names(change, names);
    g_string_append(change, study->assumptions->sram_budget_bytes > 0
                                ? "."
                                : " (--sram-budget chooses for the SRAM you have).");

    double slack = study_memory_slack(study);
    g_autofree char *method =
        g_strdup_printf("The %s that may be read for these layers, at the measured %s B/cycle, as "
                        "if none of it overlapped other work.",
                        bytes_text(reads).text, three_digits_text(rate).text);
    struct finding *advice =
        advice_add(study, FINDING_MOVE_WEIGHTS, change->str, fmin(reads / rate, slack),
                   reads / rate < slack ? method : SLACK_METHOD);
    if (!advice)
        return;
    advice->weight_ranges = list_ranges(study, candidates);
    if (!study->model) {
        g_autofree char *how = advice->method;

        advice->method =
            g_strconcat(how, " For their byte ranges, report from the log with --model.", NULL);
    }
    for (guint i = 0; i < candidates->len; i++)
        if (g_array_index(candidates, struct candidate, i).chosen)
            finding_add_row(advice, g_array_index(candidates, struct candidate, i).row);
}

/* Where it is not known whose weights are being read. */
static void advise_in_general(struct study *study)
{
    const struct port_activity *external = &study->activity.ports[PORT_EXTERNAL];
    double reads = external_reads(study, &study->activity);
    bool only_constants = study->npu.kind == NPU_U55 || external->write_beats == 0;

    if (!known(reads))
        return;
    g_autofree char *change = g_strdup_printf(
        "Move %s into SRAM: the NPU reads %s from external memory.%s",
        only_constants ? "weights" : "weights or feature maps", bytes_text(reads).text,
        known(study->work.weight_bytes + study->profile->row_cycles)
            ? ""
            : " A sampled run with --model shows which layers gain most.");
    /* All SRAM's ports could carry them, and any external port that is wired to SRAM. */
    double ports = port_count(study->npu, PORT_SRAM) + port_count(study->npu, PORT_EXTERNAL);
    double on_the_bus =
        (external->read_beats + known_or(study->activity.ports[PORT_SRAM].read_beats, 0)) / ports;
    double slack = study_memory_slack(study), beyond_bus = study->activity.cycles - on_the_bus;
    advice_add(study, FINDING_MOVE_WEIGHTS, change, fmin(slack, beyond_bus),
               slack <= beyond_bus ? SLACK_METHOD
                                   : "The NPU's cycles, less those that its reads need at one beat "
                                     "a cycle on every port.");
}

void study_advise_on_weights(struct study *study)
{
    if (!study_is_held_by(study, BOUND_EXTERNAL_MEMORY))
        return;

    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    double reads = external_reads(study, &study->activity);
    double rate = sustained_rate(study);

    g_array_set_clear_func(candidates, candidate_clear);
    double fetched = rate > 0 && study->covers_model ? find_candidates(study, rate, candidates) : 0;
    if (reads < fetched * MIN_READ_SHARE)
        fetched = rule_out_moved(study, candidates);
    if (fetched == 0) {
        advise_in_general(study);
        return;
    }
    choose(candidates, study->assumptions->sram_budget_bytes);
    advise_chosen(study, candidates, rate, fmax(reads - fetched, 0));
}
