/* Prints the totals as capture records.
 *
 * What other records depend on is printed twice, before and after the mode's own, so that one
 * damaged line cannot cost more than itself. The last pass zeroes what it has printed. */
#include "internal.h"

#define WORDS(bytes) ((uint32_t)((bytes) / sizeof(uint32_t)))
#define RUN_WORDS (2 + NPUPROF_STAT_COUNT + 2)
#define CLOCK_WORDS 2
#define STREAM_WORDS 6
#define TAG_BITS 20

void npuprof_print_text(struct npuprof_line *line, const char *text)
{
    uint32_t at = 0;

    if (!text)
        return;
    /* The final NUL is sent too, so that a reader knows it has the whole. */
    do
        npuprof_print_item(line, NPUPROF_RECORD_TEXT, at, (uint8_t)text[at]);
    while (text[at++]);
    npuprof_line_end(line);
}

void npuprof_print_tallies(struct npuprof_line *line, enum npuprof_record type,
                           struct npuprof_tally *tally, uint32_t turns)
{
    for (uint32_t turn = 0; turn < turns; turn++) {
        uint32_t bytes = tally_bytes(line->profiler);

        tally->turn = (uint8_t)turn;
        if (tally->jobs || tally->failed_jobs)
            npuprof_print(line, type, tally, WORDS(bytes));
        if (line->is_last_pass)
            npuprof_zero(tally, bytes);
        tally = offset_by(tally, bytes);
    }
}

static IN_LINE void print_pass(struct npuprof_line *line, struct npuprof *profiler)
{
    const struct npuprof_mode *mode = profiler->config.mode;

    set_subject(line, mode ? mode->number : NPUPROF_MODE_NUMBER_TOTALS);
    npuprof_print(line, NPUPROF_RECORD_RUN, offset_by(profiler, offsetof(struct npuprof, identity)),
                  RUN_WORDS);
    set_subject(line, 0);
    npuprof_print(line, NPUPROF_RECORD_CLOCKS,
                  offset_by(profiler, offsetof(struct npuprof, config.npu_hz)), CLOCK_WORDS);
    npuprof_print_text(line, profiler->config.labels);
    for (uint32_t turn = 0; turn < profiler->turn_count; turn++) {
        set_subject(line, turn);
        npuprof_print(line, NPUPROF_RECORD_TURN, first_turn(profiler) + turn,
                      WORDS(sizeof(struct npuprof_turn)));
    }
    if (profiler->region_count)
        profiler->print_regions(line);
    struct npuprof_stream *stream = (void *)profiler->streams;
    for (uint32_t index = 0; index < profiler->stream_count; index++) {
        if (!line->is_last_pass)
            npuprof_check_stream(profiler, stream);
        set_subject(line, index);
        npuprof_print(line, NPUPROF_RECORD_STREAM,
                      offset_by(stream, offsetof(struct npuprof_stream, payload_bytes)),
                      STREAM_WORDS);
        npuprof_print_tallies(line, NPUPROF_RECORD_STREAM_TALLY, stream_tally(stream, 0),
                              profiler->turn_count);
        if (line->is_last_pass)
            stream->max = 0;
        else if (profiler->config.mode && *stream_data(stream))
            profiler->config.mode->flush(line, *stream_data(stream));
        stream = offset_by(stream, profiler->stream_bytes);
    }
}

/* Gives the flush a digest of the run so far. Boots and cores differ in what they measure, or in
 * when they print it, so the first digest serves as the run's tag with no source of entropy. */
static IN_LINE void chain_flush(struct npuprof *profiler)
{
    uint32_t stream_words =
        WORDS(profiler->streams_end - profiler->streams - ALIGNED(sizeof(void *)));

    profiler->previous_digest = profiler->digest;
    profiler->digest = npuprof_hash(profiler, WORDS(sizeof *profiler)) +
                       npuprof_hash(profiler->streams, stream_words) + npuprof_cpu_clock(profiler);
    if (!profiler->flushes)
        profiler->tag = profiler->digest >> (32 - TAG_BITS);
}

int npuprof_flush(struct npuprof *profiler)
{
    struct npuprof_line line;
    int result = npuprof_claim(profiler);

    if (result < 0)
        return result;
    line.profiler = profiler;
    chain_flush(profiler);
    line.head[NPUPROF_HEAD_TAG] = profiler->tag;
    line.head[NPUPROF_HEAD_FLUSH] = profiler->flushes++;
    line.head[NPUPROF_HEAD_NUMBER] = 0;
    line.text[0] = NPUPROF_LINE_START[0];
    line.text[1] = NPUPROF_LINE_START[1];
    line.text[2] = NPUPROF_LINE_START[2];
    line.text[3] = NPUPROF_LINE_START[3];
    line.text[4] = NPUPROF_LINE_START[4];
    line.is_last_pass = false;
    do
        print_pass(&line, profiler);
    while (!line.is_last_pass++);
    set_subject(&line, 0);
    npuprof_print(&line, NPUPROF_RECORD_END, NULL, 0);
    npuprof_zero(profiler->stats, sizeof profiler->stats);
    release(profiler);
    return 0;
}
