#include "input/capture/isolation.h"

#define SLOT_BYTES 256
#define CUT_KEEP_OVERLAP 1

struct segment_sums {
    struct segment segment; /* its figures are sums until the run is made */
    double runs;
    GArray *turns; /* of struct turn_time */
};

struct isolation_sums {
    double records;
    double untimed;                            /* SEGMENT records without cycles */
    double entries;                            /* of inference regions, up to its last record */
    bool ran_unmarked;                         /* in a flush with no inference region */
    double most_runs;                          /* of any one segment */
    double figures[NPUPROF_ISOLATION_FIGURES]; /* the latest, but for the split runs */
    GTree *segments;                           /* from start to struct segment_sums * */
};

static int compare_starts(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

static void segment_sums_free(void *item)
{
    struct segment_sums *sums = item;

    counters_clear(&sums->segment.counters);
    g_array_unref(sums->turns);
    g_free(sums);
}

void isolation_sums_free(struct isolation_sums *isolation)
{
    g_tree_unref(isolation->segments);
    g_free(isolation);
}

double isolation_split_runs(const struct stream_sums *stream)
{
    return stream->isolation ? stream->isolation->figures[NPUPROF_ISOLATION_SPLIT_RUNS] : 0;
}

static void add_segment(const struct capture_sums *sums, struct isolation_sums *isolation,
                        const struct record *record)
{
    uint32_t start = (uint32_t)field_bits(record, NPUPROF_SEGMENT_START) * 4;
    uint32_t end = (uint32_t)field_bits(record, NPUPROF_SEGMENT_END) * 4;
    uint32_t details = (uint32_t)field_bits(record, NPUPROF_SEGMENT_DETAILS);
    double cycles = field(record, NPUPROF_SEGMENT_CYCLES);
    guint index = details % MAX_TURNS;
    struct segment_sums *to = g_tree_lookup(isolation->segments, GUINT_TO_POINTER(start));

    isolation->untimed += cycles == 0;
    if (cycles == 0 || end < start || (to && to->segment.end != end))
        return;
    if (!to) {
        to = g_new0(struct segment_sums, 1);
        to->segment = (struct segment){.start = start, .end = end};
        for (guint slot = 0; slot < 8; slot++)
            to->segment.reloaded_bytes +=
                (details >> NPUPROF_RELOADED_SHIFT >> slot & 1) * SLOT_BYTES;
        to->turns = g_array_new(FALSE, TRUE, sizeof(struct turn_time));
        g_tree_insert(isolation->segments, GUINT_TO_POINTER(start), to);
    }
    to->runs++;
    isolation->most_runs = fmax(isolation->most_runs, to->runs);
    to->segment.cycles += cycles;
    if (index >= sums->turns->len)
        return;
    g_array_set_size(to->turns, MAX(to->turns->len, index + 1));
    g_array_index(to->turns, struct turn_time, index).jobs++;
    g_array_index(to->turns, struct turn_time, index).npu_cycles += cycles;

    const struct turn *turn = &g_array_index(sums->turns, struct turn, index);
    for (guint i = 0; i < turn->count && NPUPROF_SEGMENT_COUNTERS + i < record->count; i++) {
        bool overflowed = details >> NPUPROF_OVERFLOWED_SHIFT >> i & 1;
        double value = overflowed ? UNKNOWN : field(record, NPUPROF_SEGMENT_COUNTERS + i);

        if (turn->names[i])
            accumulate(&counters_add(&to->segment.counters, turn->names[i], value)->runs, 1);
    }
}

void isolation_add_record(const struct capture_sums *sums, struct stream_sums *stream,
                          const struct record *record)
{
    if (!stream->isolation) {
        stream->isolation = g_new0(struct isolation_sums, 1);
        stream->isolation->segments =
            g_tree_new_full(compare_starts, NULL, NULL, segment_sums_free);
    }
    struct isolation_sums *isolation = stream->isolation;
    double split_runs = isolation_split_runs(stream);

    if (record->type == NPUPROF_RECORD_SEGMENT) {
        add_segment(sums, isolation, record);
        return;
    }
    isolation->records++;
    for (guint i = 0; i < NPUPROF_ISOLATION_FIGURES; i++)
        isolation->figures[i] = (uint32_t)field_bits(record, i);
    isolation->ran_unmarked |=
        isolation_split_runs(stream) > 0 && sums->entries == isolation->entries;
    isolation->entries = sums->entries;
    isolation->figures[NPUPROF_ISOLATION_SPLIT_RUNS] += split_runs;
}

/* How far the turns' cycles differ, each set against the means of the segments that it has. */
static double turn_spread(const struct isolation_sums *isolation)
{
    double cycles[MAX_TURNS] = {0}, expected[MAX_TURNS] = {0};
    double least = UNKNOWN, most = UNKNOWN;

    for (GTreeNode *node = g_tree_node_first(isolation->segments); node;
         node = g_tree_node_next(node)) {
        const struct segment_sums *sums = g_tree_node_value(node);

        for (guint i = 0; i < sums->turns->len; i++) {
            const struct turn_time *turn = &g_array_index(sums->turns, struct turn_time, i);

            cycles[i] += turn->npu_cycles;
            expected[i] += turn->jobs * sums->segment.cycles / sums->runs;
        }
    }
    for (guint i = 0; i < MAX_TURNS; i++) {
        least = fmin(least, ratio(cycles[i], expected[i]));
        most = fmax(most, ratio(cycles[i], expected[i]));
    }
    return most > least ? ratio(most - least, least) : UNKNOWN;
}

static void take_segments(struct isolation_sums *isolation, struct run_stream *to)
{
    to->turn_spread = fmax(to->turn_spread, turn_spread(isolation));
    to->segments = segments_new();
    for (GTreeNode *node = g_tree_node_first(isolation->segments); node;
         node = g_tree_node_next(node)) {
        struct segment_sums *sums = g_tree_node_value(node);
        struct segment segment = sums->segment;

        sums->segment.counters = (struct counters){0};
        segment.cycles /= sums->runs;
        FOR_EACH_COUNTER (counter, &segment.counters)
            counter->value /= counter->runs;
        g_array_append_val(to->segments, segment);
    }
}

/* With a flush after each inference, and the room to itself. */
static double inferences_needed(const struct capture_sums *sums,
                                const struct isolation_sums *isolation)
{
    const double *figures = isolation->figures;
    double result_bytes = 4 * (1 + NPUPROF_SEGMENT_COUNTERS + (sums->npu.kind == NPU_U85 ? 8 : 4));
    const struct isolation_sums *first = ((struct stream_sums *)sums->streams->pdata[0])->isolation;
    double window =
        floor((first ? first : isolation)->figures[NPUPROF_ISOLATION_ROOM] / result_bytes) + 1;
    double sweeps = sums->turns->len - figures[NPUPROF_ISOLATION_SWEEPS];
    double segments = figures[NPUPROF_ISOLATION_SEGMENTS];

    if (figures[NPUPROF_ISOLATION_STATUS] != NPUPROF_SPLIT_OK || sweeps <= 0)
        return 0;
    return (sweeps - 1) * ceil(segments / window) +
           ceil(fmax(segments - figures[NPUPROF_ISOLATION_MEASURED], 0) / window) + sweeps;
}

static char *why_unsplit(const double *figures)
{
    static const char *const reasons[] = {
        [NPUPROF_SPLIT_PAYLOAD] = "its payload is not one stream that ends in STOP",
        [NPUPROF_SPLIT_COMMAND] = "it has a branch, an interrupt, a PMU mask, an early STOP or a "
                                  "command that this release does not know",
        [NPUPROF_SPLIT_TABLE] = "a kernel names a lookup table that cannot be loaded again from "
                                "the model's constants",
        [NPUPROF_SPLIT_ACCUMULATORS] = "a kernel continues from accumulators that have already "
                                       "been written out",
    };
    double status = figures[NPUPROF_ISOLATION_STATUS];

    if (status == NPUPROF_SPLIT_WORKSPACE && figures[NPUPROF_ISOLATION_WORKSPACE_BYTES] > 0)
        return g_strdup_printf("its longest segment needs a workspace of %s bytes",
                               grouped(figures[NPUPROF_ISOLATION_WORKSPACE_BYTES]).text);
    if (status == NPUPROF_SPLIT_WORKSPACE)
        return g_strdup("the workspace must be from 2 to 256 KiB; NPUPROF_WORKSPACE_WORDS gives "
                        "the usual size");
    return g_strdup(status < (double)G_N_ELEMENTS(reasons) ? reasons[(int)status]
                                                           : "the firmware refused it");
}

static void explain_stream(const struct stream_sums *stream, guint index, struct run *run)
{
    const struct isolation_sums *isolation = stream->isolation;
    double status = isolation->figures[NPUPROF_ISOLATION_STATUS];

    if (!isolation->records)
        return;
    if (status == NPUPROF_SPLIT_OK) {
        if (stream->tally.failed_jobs > 0 && isolation_split_runs(stream) == 0)
            findings_add(run->findings, FINDING_SEGMENTS_FAILED,
                         "No inference got through the segments of stream %u. If the model runs "
                         "in totals mode, the NPU probably cannot fetch them: put the workspace "
                         "in memory that the port named by NPU_QCONFIG reaches, not in a TCM, and "
                         "have ethosu_flush_dcache clean the data cache over it.",
                         index);
    } else if (status != NPUPROF_SPLIT_BYPASSED) {
        g_autofree char *reason = why_unsplit(isolation->figures);

        findings_add(run->findings, FINDING_STREAM_UNSPLIT,
                     "Stream %u ran unsplit, so its layers have no isolated figures: %s.", index,
                     reason);
    } else if (!findings_find(run->findings, FINDING_WRAP_BYPASSED)) {
        findings_add(
            run->findings, FINDING_WRAP_BYPASSED,
            "Isolated mode was on, but jobs reached the driver without passing the "
            "wrapper, and ran unsplit. Call npuprof_ethosu_isolate and link with "
            "--wrap=ethosu_invoke_v3. Link-time optimisation of the driver and ld -r "
            "defeat the wrap, and ethosu_invoke_async and ethosu_invoke_auto go round it.");
    }
}

static void scale_counters(struct counters *counters, double scale)
{
    FOR_EACH_COUNTER (counter, counters)
        counter->value *= scale;
}

/* Whole and in segments. Where an ISOLATION record was lost, the segments still show the latter. */
static double runs_of(const struct capture_sums *sums, const struct stream_sums *stream)
{
    const struct isolation_sums *isolation = stream->isolation;
    double seen = isolation && isolation->records < sums->flushes ? isolation->most_runs : 0;

    return stream->tally.jobs + fmax(isolation_split_runs(stream), seen);
}

static bool is_in_inference(const struct run *run, int index)
{
    while (index >= 0) {
        const struct run_region *region = run->regions->pdata[index];

        if (region->kind == REGION_INFERENCE)
            return true;
        index = region->parent;
    }
    return false;
}

/* Regions do not count segments. So a run in segments is known to be outside them if it was its
 * stream's first, if its flush had none, or if the passes through the model do not divide among
 * them. */
static bool any_job_outside_inferences(const struct capture_sums *sums, const struct group *group,
                                       const struct run *run)
{
    double least = UNKNOWN, most = UNKNOWN;

    FOR_EACH (const struct run_stream, stream, run->streams)
        if (!is_in_inference(run, stream->owner))
            return true;
    FOR_EACH (const struct stream_sums, stream, group->streams) {
        if (stream->isolation && stream->isolation->ran_unmarked)
            return true;
        if (!is_conditional(sums, stream->hash)) {
            least = fmin(least, runs_of(sums, stream));
            most = fmax(most, runs_of(sums, stream));
        }
    }
    return run->jobs > group->marked.jobs ||
           (least == most && most > group->entries && jobs_lost(sums) == 0 &&
            fmod(most, group->entries) > 0);
}

/* The wrapper ran segments, but the hooks measured neither those nor a whole stream. */
static bool hooks_were_silent(const struct group *group)
{
    double untimed = 0;

    FOR_EACH (const struct stream_sums, stream, group->streams) {
        if (stream->tally.jobs > 0 || (stream->isolation && stream->isolation->most_runs > 0))
            return false;
        untimed += stream->isolation ? stream->isolation->untimed : 0;
    }
    return untimed > 0;
}

/* Only unsplit runs have totals, and they are some of the inferences, so the run becomes means. */
static void make_means(const struct capture_sums *sums, const struct group *group, struct run *run)
{
    double most_runs = 0;
    bool is_silent = hooks_were_silent(group);
    bool is_marked = group->entries > 0 && !any_job_outside_inferences(sums, group, run);

    FOR_EACH (const struct stream_sums, stream, group->streams)
        if (!is_conditional(sums, stream->hash))
            most_runs = fmax(most_runs, runs_of(sums, stream));
    run->basis = BASIS_MEAN;
    run->inferences = is_marked ? group->entries : most_runs > 0 ? most_runs : UNKNOWN;
    run->jobs = run->npu_cycles = run->overhead_cycles = run->cpu_wait_cycles = 0;
    counters_clear(&run->counters);
    for (guint i = 0; i < group->streams->len; i++) {
        const struct stream_sums *from = group->streams->pdata[i];
        struct run_stream *stream = run->streams->pdata[i];
        double each = known_or(ratio(runs_of(sums, from), run->inferences), 0);
        bool is_counted = is_conditional(sums, from->hash) ? known(run->inferences) : is_marked;

        if (!is_counted || is_silent || jobs_lost(sums) > 0 || !from->isolation ||
            from->isolation->records < sums->flushes)
            each = fmax(ceil(each), 1);
        if (!is_counted && is_conditional(sums, from->hash) && i == 0)
            findings_add(run->findings, FINDING_PARTIAL_REPORT,
                         "All the model's streams lie in a loop or a branch, so the figures are "
                         "those of one pass. Put each inference in a region.");
        if (each != floor(each) && !findings_find(run->findings, FINDING_UNEVEN_RUNS))
            findings_add(run->findings, FINDING_UNEVEN_RUNS,
                         "Stream %u ran %.3g times in the mean inference, and its figures are "
                         "that many times those of one run of it.",
                         i, each);
        double scale = ratio(each, stream->jobs);
        stream->jobs = stream->jobs_per_inference = each;
        stream->owner = -1;
        if (each == 0)
            continue;
        run->jobs += each;
        run->npu_cycles += stream->npu_cycles *= scale;
        run->overhead_cycles += stream->overhead_cycles *= scale;
        run->cpu_wait_cycles += stream->cpu_cycles *= scale;
        scale_counters(&stream->counters, scale);
        counters_add_all(&run->counters, &stream->counters, 1);
    }
    if (is_silent)
        run->jobs = 0;
    if (!known(run->npu_cycles) || run->jobs == 0) {
        run->npu_cycles = run->overhead_cycles = run->cpu_wait_cycles = UNKNOWN;
        counters_clear(&run->counters);
    }
    /* The regions timed the splitting too. */
    g_clear_pointer(&run->regions, g_ptr_array_unref);
    run->cpu_cycles = run->cpu_operator_cycles = run->profiler_cpu_cycles = UNKNOWN;
    run->inputs = run->outputs = (struct copies){UNKNOWN, UNKNOWN};
}

void isolation_finish(const struct capture_sums *sums, const struct group *group, struct run *run)
{
    bool wrapped = false;

    for (guint i = 0; i < group->streams->len; i++) {
        struct isolation_sums *isolation =
            ((struct stream_sums *)group->streams->pdata[i])->isolation;
        struct run_stream *stream = run->streams->pdata[i];

        /* Without its records, a stream's totals may still be of only some inferences. */
        wrapped |= !isolation && stream->jobs > 0 && sums->mode == NPUPROF_MODE_NUMBER_ISOLATED;
        if (!isolation)
            continue;
        explain_stream(group->streams->pdata[i], i, run);
        wrapped |= !isolation->records ||
                   isolation->figures[NPUPROF_ISOLATION_STATUS] != NPUPROF_SPLIT_BYPASSED;
        run->inferences_needed = fmax(run->inferences_needed, inferences_needed(sums, isolation));
        if (isolation->figures[NPUPROF_ISOLATION_CUT] == CUT_KEEP_OVERLAP && !run_label(run, "cut"))
            run_add_label(run, "cut", "keep-overlap");
        if (stream->identified && !stream->changed &&
            (isolation->figures[NPUPROF_ISOLATION_STATUS] == NPUPROF_SPLIT_OK ||
             g_tree_nnodes(isolation->segments)))
            take_segments(isolation, stream);
    }
    if (!wrapped)
        return;
    make_means(sums, group, run);
    /* More inferences would only go the same way. */
    if (hooks_were_silent(group) || findings_find(run->findings, FINDING_SEGMENTS_FAILED))
        run->inferences_needed = UNKNOWN;
    if (run->inferences_needed > 0)
        findings_add(run->findings, FINDING_ISOLATION_PENDING,
                     "Run at least %s more inference%s, with a flush after each, for every "
                     "segment to have every event, and for the latency of the network run whole. "
                     "A program that flushes less often needs a buffer that holds the results "
                     "meanwhile.",
                     grouped(run->inferences_needed).text, plural(run->inferences_needed));
}
