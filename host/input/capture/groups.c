#include "input/capture/groups.h"

#define ROUNDING_ERROR 1e-6

static void group_free(void *item)
{
    struct group *group = item;

    g_ptr_array_unref(group->streams);
    g_ptr_array_unref(group->regions);
    tally_clear(&group->marked);
    g_free(group);
}

static struct group *add_group(GPtrArray *groups, const char *title)
{
    struct group *group = g_new0(struct group, 1);

    group->title = title;
    group->streams = g_ptr_array_new();
    group->regions = g_ptr_array_new();
    g_ptr_array_add(groups, group);
    return group;
}

static void add_region(void *item, void *data)
{
    struct region_sums *region = item;
    struct group *group = data;

    g_ptr_array_add(group->regions, region);
    if (region->kind == REGION_INFERENCE) {
        tally_add(&group->marked, &region->tally);
        group->entries += region->figures[NPUPROF_REGION_ENTRIES];
    }
}

static double jobs_of(const GPtrArray *streams)
{
    double jobs = 0;

    FOR_EACH (const struct stream_sums, stream, streams)
        jobs += stream->tally.jobs;
    return jobs;
}

/* How far the streams of one model can differ in their jobs: by those that were lost, and by the
 * inferences that a flush or an end of the log cut in two. */
static double slack(const struct capture_sums *sums)
{
    return jobs_lost(sums) + (sums->has_order ? sums->flushes : 1);
}

static bool is_of_model(const struct capture_sums *sums, uint32_t hash)
{
    return sums->model && g_hash_table_contains(sums->model, GUINT_TO_POINTER(hash));
}

/* A model with a stream that never ran may be another compilation of the one that did, unless that
 * stream lies in a loop or a branch. */
static bool whole_model_ran(const struct capture_sums *sums, const GPtrArray *streams)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GHashTableIter compiled;
    void *hash, *copies;

    FOR_EACH (struct stream_sums, stream, streams)
        if (is_of_model(sums, stream->hash))
            g_hash_table_add(seen, GUINT_TO_POINTER(stream->hash));
    if (!g_hash_table_size(seen))
        return false;
    g_hash_table_iter_init(&compiled, sums->model);
    while (g_hash_table_iter_next(&compiled, &hash, &copies))
        if (copies && !g_hash_table_contains(seen, hash))
            return false;
    return true;
}

/* The stream that always came after this one and after no other, or NULL. */
static struct stream_sums *successor(const struct capture_sums *sums,
                                     const struct stream_sums *stream)
{
    /* Without the order, or where segments blur it, only that of first sight is known. */
    if (!sums->has_order || sums->mode == NPUPROF_MODE_NUMBER_ISOLATED)
        return stream_at(sums, stream->index + 1);
    struct stream_sums *next = stream_at(sums, stream->next);

    if (!next || !(stream->flags & NPUPROF_STREAM_FOLLOWED) || stream->flags & NPUPROF_STREAM_FORKS)
        return NULL;
    return next->predecessors == 1 && !(next->flags & NPUPROF_STREAM_AFTER_FORK) ? next : NULL;
}

static double runs_of(const struct stream_sums *stream)
{
    return stream->tally.jobs + isolation_split_runs(stream);
}

static bool run_together(const struct capture_sums *sums, const struct stream_sums *a,
                         const struct stream_sums *b)
{
    double runs_a = runs_of(a), runs_b = runs_of(b);
    bool is_a_multiple =
        fmax(runs_a, runs_b) - jobs_lost(sums) >= 2 * fmax(fmin(runs_a, runs_b), 2);

    return (!a->arena || !b->arena || a->arena == b->arena) && !is_a_multiple &&
           fabs(runs_a - runs_b) <= slack(sums);
}

/* A chain that forks in its middle, or always leads to another in the same arena, may lead into a
 * loop or out of a branch of one model. Then no chain in that arena is surely a whole model. */
static void find_pieces(const struct capture_sums *sums, const GPtrArray *streams,
                        GHashTable *group_of)
{
    g_autoptr(GHashTable) arenas = g_hash_table_new(NULL, NULL);

    FOR_EACH (const struct stream_sums, stream, streams) {
        const struct stream_sums *next = stream_at(sums, stream->next);
        const struct group *own = g_hash_table_lookup(group_of, stream);
        const struct group *other = g_hash_table_lookup(group_of, next);
        bool leads_on = stream->flags & NPUPROF_STREAM_FOLLOWED && other && other != own &&
                        next->arena == stream->arena;
        bool is_last = stream == own->streams->pdata[own->streams->len - 1];

        if (stream->flags & NPUPROF_STREAM_FORKS ? !is_last : leads_on)
            g_hash_table_add(arenas, GUINT_TO_POINTER(stream->arena));
    }
    FOR_EACH (struct stream_sums, stream, streams)
        stream->may_be_piece =
            stream->arena && g_hash_table_contains(arenas, GUINT_TO_POINTER(stream->arena));
}

/* For streams that no inference region claims. Those of the given model are one group, and so is
 * each chain of the others. */
static void group_by_order(const struct capture_sums *sums, const GPtrArray *streams,
                           GPtrArray *groups)
{
    g_autoptr(GHashTable) next = g_hash_table_new(NULL, NULL); /* of each stream not yet placed */
    g_autoptr(GHashTable) previous = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) group_of = g_hash_table_new(NULL, NULL);
    bool knows_model = whole_model_ran(sums, streams);
    struct group *model = NULL;

    FOR_EACH (const struct stream_sums, stream, streams)
        if (stream->flags & NPUPROF_STREAM_FOLLOWED && stream_at(sums, stream->next))
            stream_at(sums, stream->next)->predecessors++;
    for (guint i = 0; i < streams->len; i++) {
        struct stream_sums *stream = streams->pdata[i], *after = successor(sums, stream);

        if (after && run_together(sums, stream, after) &&
            !(knows_model && (is_of_model(sums, stream->hash) || is_of_model(sums, after->hash)))) {
            g_hash_table_insert(next, stream, after);
            g_hash_table_insert(previous, after, stream);
        }
    }
    for (guint i = 0; i < streams->len; i++) {
        struct stream_sums *stream = streams->pdata[i];
        struct group *group = g_hash_table_lookup(group_of, stream);

        if (knows_model && is_of_model(sums, stream->hash)) {
            group = model = model ? model : add_group(groups, NULL);
        } else if (group) {
            group->is_assumed = true;
        } else {
            group = add_group(groups, NULL);
            for (void *at = stream; at && g_hash_table_insert(group_of, at, group);)
                at = g_hash_table_lookup(next, at);
            for (void *at = g_hash_table_lookup(previous, stream);
                 at && g_hash_table_insert(group_of, at, group);)
                at = g_hash_table_lookup(previous, at);
        }
        g_ptr_array_add(group->streams, stream);
    }
    if (!knows_model && sums->mode != NPUPROF_MODE_NUMBER_ISOLATED)
        find_pieces(sums, streams, group_of);
}

/* One group for each name of inference, with the streams that first ran in it. Regions around
 * inferences go with the first. Returns the other streams. */
static GPtrArray *group_by_name(const struct capture_sums *sums, const GPtrArray *regions,
                                GPtrArray *groups)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) group_of = g_hash_table_new(NULL, NULL);
    GPtrArray *unclaimed = g_ptr_array_new();

    FOR_EACH (struct region_sums, region, regions) {
        if (region->kind != REGION_INFERENCE)
            continue;
        char *key = g_strdup_printf("%.0f %s", region->index, region->name->str);
        struct group *group = g_hash_table_lookup(by_name, key);
        if (!group)
            group = add_group(groups, *region->name->str ? region->name->str : NULL);
        g_hash_table_replace(by_name, key, group);
        g_hash_table_insert(group_of, region, group);
    }
    for (guint i = 0; groups->len && i < regions->len; i++) {
        struct region_sums *region = regions->pdata[i];

        add_region(region, region->inference ? g_hash_table_lookup(group_of, region->inference)
                                             : groups->pdata[0]);
    }
    FOR_EACH (struct stream_sums, stream, sums->streams) {
        const struct region_sums *owner = kept_region(sums, stream->owner);
        struct group *group = owner ? g_hash_table_lookup(group_of, owner->inference) : NULL;

        stream->owner = owner ? owner->id : 0;
        g_ptr_array_add(group ? group->streams : unclaimed, stream);
    }
    return unclaimed;
}

/* Whether each group's streams ran in its own inferences and nowhere else. */
static bool jobs_agree(const GPtrArray *groups)
{
    FOR_EACH (const struct group, group, groups)
        if (jobs_of(group->streams) != group->marked.jobs)
            return false;
    return true;
}

/* Where a stream's sums may be of several models, a group's regions still give its totals. */
static void replace_streams(void *item, void *sums)
{
    struct group *group = item;
    const struct stream_sums *own = group->streams->len == 1 ? group->streams->pdata[0] : NULL;
    struct stream_sums *whole = capture_sums_add_stream(sums);

    tally_add(&whole->tally, &group->marked);
    whole->hash = own ? own->hash : 0;
    whole->payload_bytes = own ? own->payload_bytes : UNKNOWN;
    whole->flags = own ? own->flags & NPUPROF_STREAM_SHARED : NPUPROF_STREAM_SHARED;
    whole->is_stand_in = true;
    g_ptr_array_set_size(group->streams, 0);
    g_ptr_array_add(group->streams, whole);
}

/* Returns the models that shared one name of region, if each pass ran just one; else NULL. */
static GPtrArray *models_under_one_name(const struct capture_sums *sums, const struct group *named)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(group_free);
    double passes = 0;

    group_by_order(sums, named->streams, models);
    FOR_EACH (struct stream_sums, stream, named->streams)
        stream->may_be_piece = false;
    FOR_EACH (struct group, model, models) {
        model->title = named->title;
        passes += runs_of(model->streams->pdata[0]);
    }
    bool is_one_each = passes <= named->entries && passes + jobs_lost(sums) >= named->entries;

    return models->len > 1 && is_one_each ? g_steal_pointer(&models) : NULL;
}

static GPtrArray *split_shared_names(const struct capture_sums *sums, GPtrArray *named)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);

    for (guint i = 0; i < named->len; i++) {
        GPtrArray *models = models_under_one_name(sums, named->pdata[i]);

        if (models) {
            g_ptr_array_extend_and_steal(groups, models);
            group_free(named->pdata[i]);
        } else {
            g_ptr_array_add(groups, named->pdata[i]);
        }
    }
    g_free(g_ptr_array_free(named, FALSE));
    return groups;
}

/* Whether every name's inferences ran only some of the chain, which is then of several models. */
static bool names_divide(const GPtrArray *named, const struct group *chain)
{
    FOR_EACH (const struct group, group, named)
        if (group->marked.jobs >= group->entries * chain->streams->len)
            return false;
    return chain->is_assumed;
}

GPtrArray *find_groups(struct capture_sums *sums)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GPtrArray) regions = merge_regions(sums);
    g_autoptr(GPtrArray) unclaimed = group_by_name(sums, regions, groups);
    bool is_shared = sums->stream_flags & NPUPROF_STREAM_SHARED;
    bool may_mix = is_shared || !sums->has_order || sums->stream_flags & NPUPROF_STREAM_CHANGED;
    guint names = groups->len;

    /* Regions do not count the runs in segments, so there an unclaimed stream proves nothing. */
    if (names && jobs_agree(groups) && (jobs_of(unclaimed) > 0 || !unclaimed->len)) {
        groups = is_shared ? groups : split_shared_names(sums, groups);
        group_by_order(sums, unclaimed, groups);
        return groups;
    }
    if (names > 1 && may_mix) {
        g_ptr_array_foreach(groups, replace_streams, sums);
        return groups;
    }
    g_autoptr(GPtrArray) named = g_steal_pointer(&groups);
    const char *title = names == 1 ? ((struct group *)named->pdata[0])->title : NULL;

    groups = g_ptr_array_new_with_free_func(group_free);
    if (is_shared || !sums->streams->len)
        g_ptr_array_extend(add_group(groups, NULL)->streams, sums->streams, NULL, NULL);
    else
        group_by_order(sums, sums->streams, groups);
    if (names > 1 && groups->len == 1 && names_divide(named, groups->pdata[0])) {
        g_ptr_array_unref(groups);
        g_ptr_array_foreach(named, replace_streams, sums);
        return g_steal_pointer(&named);
    }
    /* Inferences that may be of any of several groups describe none. */
    if (!names || groups->len == 1) {
        struct group *first = groups->pdata[0];

        first->title = title;
        first->is_assumed &= !names;
        g_ptr_array_foreach(regions, add_region, first);
    }
    return groups;
}

/* As the model says, where identical streams lie at one address; otherwise once. */
static double jobs_in_a_round(const struct capture_sums *sums, const struct run_stream *stream,
                              GHashTable *copies)
{
    void *hash = GUINT_TO_POINTER(stream->hash);
    guint compiled = sums->model ? GPOINTER_TO_UINT(g_hash_table_lookup(sums->model, hash)) : 0;

    return GPOINTER_TO_UINT(g_hash_table_lookup(copies, hash)) == 1 ? MAX(compiled, 1) : 1;
}

/* Returns the number of rounds that the streams began, or UNKNOWN if they did not run in rounds. */
static double count_rounds(const struct capture_sums *sums, struct run *run)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    double least = UNKNOWN, most = UNKNOWN, allowed = slack(sums);

    FOR_EACH (struct run_stream, stream, run->streams) {
        void *hash = GUINT_TO_POINTER(stream->hash);

        g_hash_table_insert(copies, hash,
                            GUINT_TO_POINTER(1 + g_hash_table_contains(copies, hash)));
    }
    FOR_EACH (const struct run_stream, stream, run->streams) {
        double rounds = ceil(stream->jobs / jobs_in_a_round(sums, stream, copies));

        /* Where an inference broke off, how many passes of a loop were its own is not known. */
        if (is_conditional(sums, stream->hash)) {
            allowed = 0;
        } else if (stream->identified || run->streams->len == 1) {
            least = fmin(least, rounds);
            most = fmax(most, rounds);
        }
    }
    return most > 0 && most - least <= allowed ? most : UNKNOWN;
}

/* Whether no stream ran in all the inference regions, and the model does not explain that. */
static bool regions_differ(const struct capture_sums *sums, const struct group *group)
{
    bool is_one_model = true;

    FOR_EACH (const struct stream_sums, stream, group->streams) {
        if (runs_of(stream) + jobs_lost(sums) >= group->entries)
            return false;
        is_one_model &= is_of_model(sums, stream->hash);
    }
    return group->streams->len > 1 && !is_one_model;
}

void count_inferences(const struct capture_sums *sums, const struct group *group, struct run *run)
{
    double marked = group->entries;
    /* Jobs outside the regions, such as a warm-up's, are further inferences. */
    bool is_marked = marked > 0 && group->marked.jobs >= run->jobs;
    double begun = is_marked ? marked : count_rounds(sums, run);
    double inference_cycles = 0;
    bool is_whole = true;

    if (regions_differ(sums, group))
        begun = UNKNOWN;
    else if (!known(begun) && marked > 0)
        begun = ratio(marked * run->jobs, group->marked.jobs);
    FOR_EACH (struct run_stream, stream, run->streams) {
        double each = stream->jobs / known_or(begun, 1);
        /* A region may end on an inference that was given up; only the model can show that. */
        double missing =
            is_marked ? jobs_lost(sums) + is_of_model(sums, stream->hash) : slack(sums);

        /* A stream that lost jobs, or was cut short, keeps the mean of those that it has. */
        if (each != ceil(each) && ceil(each) * begun - stream->jobs <= missing * ceil(each) &&
            !is_conditional(sums, stream->hash)) {
            each = ceil(each);
            is_whole = false;
        }
        stream->jobs_per_inference = each;
        if (stream->jobs > 0)
            inference_cycles += stream->npu_cycles / stream->jobs * each;
    }
    if (group->streams->len && ((struct stream_sums *)group->streams->pdata[0])->may_be_piece)
        findings_add(run->findings, FINDING_PARTIAL_REPORT,
                     "These streams take turns with others in one arena, so they may be only a "
                     "part of a model with a loop or a branch. Name the model with --model, or put "
                     "each inference in a region.");
    run->inferences = begun;
    if (!is_whole && inference_cycles > 0) {
        double worth = run->npu_cycles / inference_cycles;

        run->inferences = fabs(worth - round(worth)) < ROUNDING_ERROR ? round(worth) : worth;
    }
}
