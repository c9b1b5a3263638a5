/* Sorts capture lines into runs and flushes, and counts what is missing. */
#include "input/capture.h"

#include "input/capture/isolation.h"
#include "input/capture/sums.h"

/* One firmware run, from its first line to its last. */
struct session {
    struct capture_sums *sums;   /* NULL once closed */
    GPtrArray *records;          /* of the flush under way */
    uint32_t flush, number, crc; /* of the last line */
    bool ended;                  /* that line was an END */
    double flushes_before;       /* printed before the log starts */
    double lost_lines, lost_flushes, cut_flushes, unusable_flushes;
    GPtrArray *runs;
};

struct capture_reader {
    const char *file;
    GPtrArray *sessions; /* in the order they began */
    GHashTable *open;    /* from tag to struct session * */
    struct session *latest;
    double damaged; /* since the last whole line */
    double other_versions;
    struct capture_progress progress;
};

static void session_free(void *item)
{
    struct session *session = item;

    g_clear_pointer(&session->sums, capture_sums_free);
    g_clear_pointer(&session->records, g_ptr_array_unref);
    g_clear_pointer(&session->runs, g_ptr_array_unref);
    g_free(session);
}

struct capture_reader *capture_reader_new(const char *file)
{
    struct capture_reader *reader = g_new0(struct capture_reader, 1);

    reader->file = g_intern_string(file);
    reader->sessions = g_ptr_array_new_with_free_func(session_free);
    reader->open = g_hash_table_new(NULL, NULL);
    return reader;
}

void capture_reader_free(struct capture_reader *reader)
{
    if (!reader)
        return;
    g_ptr_array_unref(reader->sessions);
    g_hash_table_unref(reader->open);
    g_free(reader);
}

static double jobs_of(const struct capture_sums *sums)
{
    double jobs = 0;

    for (guint i = 0; i < sums->streams->len; i++)
        jobs += ((const struct stream_sums *)sums->streams->pdata[i])->tally.jobs;
    return jobs;
}

static void end_flush(struct capture_reader *reader, struct session *session)
{
    double jobs_before = jobs_of(session->sums);

    if (!session->records->len)
        return;
    session->cut_flushes += !session->ended;
    session->unusable_flushes += !capture_sums_add_flush(session->sums, session->records);
    g_ptr_array_set_size(session->records, 0);
    reader->progress.flushes++;
    reader->progress.jobs += jobs_of(session->sums) - jobs_before;
}

static void append_count(GString *text, double count, const char *one, const char *many)
{
    if (count > 0)
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", grouped(count).text,
                               count == 1 ? one : many);
}

static char *describe_losses(const struct session *session)
{
    GString *text = g_string_new(NULL);

    append_count(text, session->lost_lines, "line is damaged or missing",
                 "lines are damaged or missing");
    append_count(text, session->cut_flushes, "flush is cut short", "flushes are cut short");
    append_count(text, session->lost_flushes, "whole flush is missing",
                 "whole flushes are missing");
    append_count(text, session->unusable_flushes, "flush lacks too much to be used",
                 "flushes lack too much to be used");
    return g_string_free(text, text->len == 0);
}

static void close_session(struct capture_reader *reader, struct session *session)
{
    end_flush(reader, session);
    session->runs = runs_new();
    if (session->sums->flushes > 0)
        capture_make_runs(session->sums, reader->file, session->runs);
    g_clear_pointer(&session->sums, capture_sums_free);
    g_clear_pointer(&session->records, g_ptr_array_unref);
}

static struct session *open_session(struct capture_reader *reader, const struct record *record)
{
    struct session *session = g_new0(struct session, 1);

    session->sums = capture_sums_new();
    session->records = g_ptr_array_new_with_free_func(g_free);
    session->flushes_before = record->flush;
    g_ptr_array_add(reader->sessions, session);
    g_hash_table_insert(reader->open, GUINT_TO_POINTER(record->tag), session);
    return session;
}

/* Numbers only ever rise within a run, so anything else is a reboot or another capture. */
static bool continues(const struct session *session, const struct record *record)
{
    if (record->flush != session->flush)
        return record->flush > session->flush;
    return record->number > session->number && !session->ended;
}

static void take_record(struct capture_reader *reader, const struct record *record)
{
    struct session *session = g_hash_table_lookup(reader->open, GUINT_TO_POINTER(record->tag));
    double missing = record->number;

    if (session && record->flush == session->flush && record->number == session->number &&
        record->crc == session->crc)
        return; /* echoed twice */
    if (session && !continues(session, record)) {
        close_session(reader, session);
        session = NULL;
    }
    if (!session) {
        session = open_session(reader, record);
    } else if (record->flush == session->flush) {
        missing -= session->number + 1.0;
    } else {
        end_flush(reader, session);
        session->lost_flushes += record->flush - session->flush - 1;
    }
    /* Damaged lines that leave no gap here were the end of whatever came before. */
    if (reader->damaged > missing)
        (reader->latest ? reader->latest : session)->lost_lines += reader->damaged - missing;
    session->lost_lines += missing;
    reader->progress.lost_lines += MAX(missing - reader->damaged, 0);
    reader->progress.lines++;
    reader->damaged = 0;
    reader->latest = session;

    session->flush = record->flush;
    session->number = record->number;
    session->crc = record->crc;
    session->ended = record->type == NPUPROF_RECORD_END;
    g_ptr_array_add(session->records, record_copy(record));
    if (session->ended)
        end_flush(reader, session);
}

bool capture_reader_line(struct capture_reader *reader, const char *line, size_t length)
{
    const char *end = line + length;
    struct record record;
    enum record_state state;
    bool marked = false;

    while ((state = record_decode(&line, end, &record)) != RECORD_ABSENT) {
        marked = true;
        if (state == RECORD_WHOLE) {
            take_record(reader, &record);
        } else {
            reader->damaged++;
            reader->progress.lost_lines++;
            reader->other_versions += state == RECORD_OTHER_VERSION;
        }
    }
    return marked;
}

struct capture_progress capture_reader_progress(const struct capture_reader *reader)
{
    return reader->progress;
}

static void report_losses(const struct session *session, const char *losses, struct run *run)
{
    if (losses)
        findings_add(run->findings, FINDING_CAPTURE_LOSS,
                     "Part of the capture was lost: %s. What is shown is what arrived whole.",
                     losses);
    if (session->flushes_before > 0)
        findings_add(run->findings, FINDING_LATE_START,
                     "The log starts after the run did, and lacks its first %s flush%s.",
                     grouped(session->flushes_before).text,
                     session->flushes_before == 1 ? "" : "es");
}

static bool refuse_capture(const struct capture_reader *reader, GError **error)
{
    if (reader->sessions->len) {
        g_autofree char *losses = describe_losses(reader->sessions->pdata[0]);

        return fail(error, "too little of the capture arrived to report on: %s", losses);
    }
    if (reader->other_versions == reader->damaged)
        return fail(error, "the capture is in a newer format than this npuprof reads");
    return fail(error,
                "all %s capture lines are damaged; check the baud rate, and that the terminal "
                "does not wrap lines",
                grouped(reader->damaged).text);
}

bool capture_reader_finish(struct capture_reader *reader, GPtrArray *runs, GError **error)
{
    guint first = runs->len;
    double runs_lost = 0;

    if (reader->latest)
        reader->latest->lost_lines += reader->damaged;
    for (guint i = 0; i < reader->sessions->len; i++) {
        struct session *session = reader->sessions->pdata[i];

        if (session->sums)
            close_session(reader, session);
        g_autofree char *losses = describe_losses(session);
        for (guint j = 0; j < session->runs->len; j++)
            report_losses(session, losses, session->runs->pdata[j]);
        runs_lost += session->runs->len == 0;
        g_ptr_array_extend_and_steal(runs, g_steal_pointer(&session->runs));
    }
    self_test_drop_empty_sequels(runs, first);
    if (runs->len == first)
        return (!reader->sessions->len && reader->damaged == 0) || refuse_capture(reader, error);
    if (runs_lost > 0)
        findings_add(((struct run *)runs->pdata[first])->findings, FINDING_CAPTURE_LOSS,
                     "The log also holds the remains of %s other run%s, too damaged to report on.",
                     grouped(runs_lost).text, plural(runs_lost));
    return true;
}
