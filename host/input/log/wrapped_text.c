#include "input/log/wrapped_text.h"

#include <string.h>

#include "input/log/seam.h"

enum {
    LOOK_AHEAD = 64, /* lines that are searched for a wider one */
    LOOK_BACK = 256, /* lines after which a width is forgotten, since logs get joined */
    NARROWEST_TERMINAL = 40,
    WIDEST_TERMINAL = 1000,
    /* Lines that are as wide by chance are alike. Those that were cut end in all kinds of ways. */
    ENDINGS_OF_A_WRAPPED_LOG = 3,
    START_BYTES = 4,
    USUAL_STARTS = 8,
};

struct wrapped_text {
    struct wrapped_text_reader reader;
    size_t widest[MEASURE_COUNT];
    double widest_line; /* the last one so wide */
    GString *endings;   /* the different letters and signs that such lines end in */

    /* Of lines behind one that stopped short of the edge. */
    char usual_starts[USUAL_STARTS][START_BYTES];
    unsigned starts_seen;
    bool stopped_short;

    GQueue waiting; /* of struct line *, each with its text behind it */
    double waits_until;

    GString *joined;  /* empty unless a line may go on */
    struct line held; /* its numbers, and the widths of its last piece */
};

struct wrapped_text *wrapped_text_new(struct wrapped_text_reader reader)
{
    struct wrapped_text *text = g_new0(struct wrapped_text, 1);

    text->reader = reader;
    text->stopped_short = true;
    text->endings = g_string_new(NULL);
    text->joined = g_string_new(NULL);
    return text;
}

void wrapped_text_free(struct wrapped_text *text)
{
    g_queue_clear_full(&text->waiting, g_free);
    g_string_free(text->endings, TRUE);
    g_string_free(text->joined, TRUE);
    g_free(text);
}

static void note_width(struct wrapped_text *text, const struct line *line)
{
    size_t length = line->length;

    while (length && line->text[length - 1] == ' ') /* a copy may pad its lines */
        length--;
    if (line->number > text->widest_line + LOOK_BACK)
        memset(text->widest, 0, sizeof text->widest);
    for (enum measure measure = 0; length && measure < MEASURE_COUNT; measure++) {
        size_t width = line->widths[measure] - (line->length - length);
        char ending = line->text[length - 1];

        if (width < text->widest[measure])
            continue;
        if (width > text->widest[measure]) {
            g_string_truncate(text->endings, 0);
            text->waits_until = width > WIDEST_TERMINAL ? 0 : line->number + LOOK_AHEAD;
        }
        text->widest[measure] = width;
        text->widest_line = line->number;
        if (!g_ascii_isdigit(ending) && !strchr(text->endings->str, ending))
            g_string_append_c(text->endings, ending);
    }
}

static bool reaches_edge(const struct wrapped_text *text, const struct line *line, size_t blanks)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (line->widths[measure] + blanks >= text->widest[measure])
            return line->widths[measure] <= WIDEST_TERMINAL;
    return false;
}

static bool is_usual_start(const struct wrapped_text *text, const struct line *line)
{
    for (unsigned i = 0; i < USUAL_STARTS && line->length >= START_BYTES; i++)
        if (!memcmp(text->usual_starts[i], line->text, START_BYTES))
            return true;
    return false;
}

static void note_start(struct wrapped_text *text, const struct line *line)
{
    if (text->stopped_short && line->length >= START_BYTES && !is_usual_start(text, line))
        memcpy(text->usual_starts[text->starts_seen++ % USUAL_STARTS], line->text, START_BYTES);
    text->stopped_short = !reaches_edge(text, line, 1);
}

/* Returns whether the line was the held one's next piece. */
static bool join(struct wrapped_text *text, const struct line *line)
{
    GString *joined = text->joined;
    size_t stamp = seam_shared_stamp(joined->str, line->text);
    const struct seam seam = {
        .front = joined->str + stamp,
        .end = joined->str + joined->len,
        .back = line->text + stamp,
        .lost_blank = !reaches_edge(text, &text->held, 0),
        .is_usual_start = !stamp && is_usual_start(text, line),
        .log_is_wrapped = text->endings->len >= ENDINGS_OF_A_WRAPPED_LOG,
        .could_be_terminal = !stamp && text->held.widths[MEASURE_SHOWN] >= NARROWEST_TERMINAL,
    };

    if (line->number > text->held.last_number + 1 || joined->len > LINE_TAIL_BYTES)
        return false;
    enum seam_kind kind = seam_judge(&seam);
    if (kind == SEAM_LINE_END)
        return false;
    if (kind == SEAM_UNCERTAIN || seam.lost_blank)
        g_string_append_c(joined, kind == SEAM_UNCERTAIN ? LINE_GARBLED_BYTE : ' ');
    g_string_append(joined, seam.back);
    return true;
}

static void hand_over_held(struct wrapped_text *text)
{
    if (!text->joined->len)
        return;
    text->held.text = text->joined->str;
    text->held.length = text->joined->len;
    text->reader.take(&text->held, text->reader.context);
    g_string_truncate(text->joined, 0);
}

static void step(struct wrapped_text *text, const struct line *line)
{
    bool apart = text->reader.keeps_apart(line, text->reader.context);
    /* A terminal leaves out a blank in its last column when its text is copied. */
    bool may_go_on = !apart && reaches_edge(text, line, 1);

    if (!apart && text->joined->len && join(text, line)) {
        double first = text->held.number;

        text->held = *line;
        text->held.number = first;
        if (!may_go_on)
            hand_over_held(text);
        return;
    }
    hand_over_held(text);
    if (may_go_on) {
        text->held = *line;
        g_string_append_len(text->joined, line->text, (gssize)line->length);
    } else {
        text->reader.take(line, text->reader.context);
    }
}

static void step_through_waiting(struct wrapped_text *text)
{
    for (struct line *line; text->waiting.length; g_free(line)) {
        line = g_queue_pop_head(&text->waiting);
        step(text, line);
    }
}

void wrapped_text_add(struct wrapped_text *text, const struct line *line)
{
    note_width(text, line);
    note_start(text, line);
    if (line->number < text->waits_until && line->length <= LINE_TAIL_BYTES) {
        struct line *copy = g_malloc(sizeof *copy + line->length + 1);

        *copy = *line;
        copy->text = memcpy(copy + 1, line->text, line->length + 1);
        g_queue_push_tail(&text->waiting, copy);
        return;
    }
    step_through_waiting(text);
    step(text, line);
}

void wrapped_text_flush(struct wrapped_text *text)
{
    step_through_waiting(text);
    hand_over_held(text);
}
