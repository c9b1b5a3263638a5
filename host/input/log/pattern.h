/* Finds the lines of other profilers, anywhere in a console line.
 *
 * A pattern is literal text and:
 *     a space   any run of blanks, or none
 *     @         digits, such as a counter's index
 *     &         hexadecimal digits
 *     %         a decimal number, with or without a fraction
 *     #         a figure. The text up to the first of these identifies the line, so a fault from
 *               there on makes the match a damaged one, not a failed one.
 * Its first PATTERN_KEY_BYTES characters must be in the line exactly. */
#ifndef NPUPROF_INPUT_LOG_PATTERN_H
#define NPUPROF_INPUT_LOG_PATTERN_H

#include "input/log/lines.h"

#define PATTERN_KEY_BYTES 4
#define PATTERN_MAX_VALUES 8

struct log;

struct match {
    const struct line *line;
    const char *floor; /* where the line's previous match ended */
    const char *start;
    const char *rest;
    double values[PATTERN_MAX_VALUES]; /* in order; UNKNOWN from the damage on */
    unsigned count;
    bool damaged;
    double cut_figure; /* one that the input stops in, and that is UNKNOWN above; else 0 */
    int detail;        /* the form's */
};

/* A table of these ends with a NULL pattern. */
struct form {
    const char *pattern;
    bool (*take)(struct log *log, struct match *match); /* false if it is not its line after all */
    int detail;
};

struct form_index;

typedef bool form_offer(struct log *log, const struct form *form, struct match *match);

/* Of the forms that match at one place, the first for which `offer` returns true wins. */
struct form_index *form_index_new(const struct form *const *tables, size_t count,
                                  form_offer *offer);
void form_index_free(struct form_index *index);

/* Offers every match that starts in the first `length` bytes of the line. */
void form_index_scan(const struct form_index *index, struct log *log, const struct line *line,
                     size_t length);

/* Whether a pattern may start in the line. */
bool form_index_may_match(const struct form_index *index, const struct line *line);

/* Matches more, from match->rest. Changes nothing if it fails. */
bool match_more(struct match *match, const char *pattern);

/* The start of the name that ends, but for blanks and colons, where the match starts. */
const char *match_name_before(const struct match *match, size_t *length);

#endif
