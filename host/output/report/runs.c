#include "output/report/sections.h"

/* A longer list keeps this many at each end, and the fastest and the slowest run between. */
#define MAX_LISTED_RUNS 50
#define RUNS_AT_EACH_END 10

struct extremes {
    guint fastest, slowest; /* the number of runs if no run has NPU cycles */
};

struct finding_tally {
    const struct finding *first;
    guint first_run, last_run, runs;
};

static const struct profile *profile_at(const GPtrArray *profiles, guint index)
{
    return profiles->pdata[index];
}

static struct extremes find_extremes(const GPtrArray *profiles)
{
    struct extremes found = {profiles->len, profiles->len};
    double least = INFINITY, most = -INFINITY;

    for (guint i = 0; i < profiles->len; i++) {
        double cycles = profile_at(profiles, i)->npu_cycles;

        if (cycles < least) {
            least = cycles;
            found.fastest = i;
        }
        if (cycles > most) {
            most = cycles;
            found.slowest = i;
        }
    }
    return found;
}

#define OWNER struct profile
GETTER(get_number, json_integer(item->index + 1))
GETTER(get_inferences, json_figure(self->run->inferences))
GETTER(get_title, json_text(self->run->title))

static const struct field run_columns[] = {
    {DERIVED("run", FIELD_WHOLE, get_number), COLUMN("Run", IN_TABLE)},
    {DERIVED("name", FIELD_TEXT, get_title), COLUMN("Name", IN_TABLE), .look = LOOK_NAME},
    {DERIVED("inferences", FIELD_FIGURE, get_inferences), COLUMN("Inferences", IN_TABLE)},
    {FIGURE(npu_cycles), COLUMN("NPU cycles", IN_TABLE)},
    {BAR(npu_cycles, IN_TABLE)},
    {FIGURE(cpu_cycles), COLUMN("CPU cycles", IN_TABLE)},
    {BLANK("notes"), COLUMN("", IN_TABLE)},
    {0},
};
#undef OWNER

static void add_run(Table *table, const struct profile *profile, guint index, bool with_file,
                    struct extremes extremes)
{
    const struct run *run = profile->run;
    struct item item = item_of(profile, index, NULL);
    g_autofree char *name = view_run_name(run);
    g_autoptr(GString) notes = g_string_new(NULL);

    if (view_is_damaged(run))
        add_clause(notes, ", ", "DAMAGED");
    if (view_is_partial(run))
        add_clause(notes, ", ", "partial");
    if (run->origin == ORIGIN_SIMULATOR)
        add_clause(notes, ", ", "simulated");
    if (extremes.fastest != extremes.slowest && index == extremes.fastest)
        add_clause(notes, ", ", "fastest");
    if (extremes.fastest != extremes.slowest && index == extremes.slowest)
        add_clause(notes, ", ", "slowest");
    table_add(table, &item);
    if (with_file)
        table_set(table, "name", "%s", name);
    table_set(table, "notes", "%s", notes->str);
    table_style(table, "notes", view_is_damaged(run) ? STYLE_BAD : STYLE_PLAIN);
}

static void put_list(const struct output *output, const GPtrArray *profiles)
{
    g_autoptr(Table) table = table_new(output, run_columns);
    struct extremes extremes = find_extremes(profiles);
    bool several_files = false, skipping = false;

    for (guint i = 1; i < profiles->len; i++)
        several_files |= profile_at(profiles, i)->run->file != profile_at(profiles, 0)->run->file;
    for (guint i = 0; i < profiles->len; i++) {
        bool listed = profiles->len <= MAX_LISTED_RUNS || i < RUNS_AT_EACH_END ||
                      i >= profiles->len - RUNS_AT_EACH_END || i == extremes.fastest ||
                      i == extremes.slowest;

        if (listed) {
            add_run(table, profile_at(profiles, i), i, several_files, extremes);
        } else if (!skipping) {
            table_add(table, NULL);
            table_set(table, "run", "…");
        }
        skipping = !listed;
    }
    prose_table(table);
}

/* Damage and verdicts lead the report, so that none hides in a run that is not shown in full. */
static void put_tallies(const struct output *output, const GPtrArray *profiles,
                        enum severity severity, bool *begun)
{
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_code = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < profiles->len; i++) {
        const GPtrArray *findings = profile_at(profiles, i)->run->findings;

        FOR_EACH (const struct finding, finding, findings) {
            if (finding->severity != severity)
                continue;
            struct finding_tally *tally = g_hash_table_lookup(by_code, finding->code);
            if (!tally) {
                tally = g_new(struct finding_tally, 1);
                *tally = (struct finding_tally){finding, i, i, 1};
                g_ptr_array_add(tallies, tally);
                g_hash_table_insert(by_code, (void *)finding->code, tally);
            }
            tally->runs += tally->last_run != i;
            tally->last_run = i;
        }
    }
    FOR_EACH (const struct finding_tally, tally, tallies) {
        g_autofree char *where =
            tally->runs == 1 ? g_strdup_printf("(Run %u.)", tally->first_run + 1)
                             : g_strdup_printf("(Run %u; %s runs have this finding.)",
                                               tally->first_run + 1, grouped(tally->runs).text);

        if (!*begun)
            prose_break(output);
        *begun = true;
        prose_finding(output, tally->first, where);
    }
}

void section_runs(const struct output *output, const GPtrArray *profiles)
{
    bool begun = false;

    prose_title(output, "%s runs", grouped(profiles->len).text);
    put_tallies(output, profiles, SEVERITY_DAMAGE, &begun);
    put_tallies(output, profiles, SEVERITY_VERDICT, &begun);
    if (profiles->len > MAX_RUNS_IN_FULL)
        put_tallies(output, profiles, SEVERITY_WARNING, &begun);
    prose_heading(output, "Cycles for one inference");
    put_list(output, profiles);
}
