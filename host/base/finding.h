/* Something the user should know about a run. findings.def declares each kind. */
#ifndef NPUPROF_BASE_FINDING_H
#define NPUPROF_BASE_FINDING_H

#include <glib.h>
#include <stdbool.h>

/* In the order they are shown. */
enum severity {
    SEVERITY_DAMAGE,  /* data is missing or wrong; such a run never passes a gate */
    SEVERITY_VERDICT, /* what bounds the run */
    SEVERITY_ADVICE,  /* a change to make */
    SEVERITY_WARNING, /* a figure is easy to misread */
    SEVERITY_NOTE,
};

/* Their names in files, NULL-terminated. */
extern const char *const severity_keys[];

enum finding_trait {
    TRAIT_ASSUMED = 1 << 0, /* rests on what the user states of the board, so is made afresh */
    TRAIT_GATE = 1 << 1,    /* the result of a budget, which the next gate replaces */
};

enum finding_kind {
#define FINDING(name, code, severity, traits) FINDING_##name,
#include "base/findings.def"
#undef FINDING
    FINDING_KIND_COUNT,
};

struct finding {
    enum finding_kind kind;
    const char *code; /* interned; for output only */
    enum severity severity;
    char *message;              /* whole sentences; may hold users' text */
    double least_saving_cycles; /* advice: the least it should save an inference; else UNKNOWN */
    double saving_cycles;       /* and the most */
    char *change;               /* advice: the message without those; else NULL */
    char *method;               /* advice: how that was computed; else NULL */
    GArray *rows;               /* of guint: the profile's rows that it is about; NULL if none */
    GPtrArray *weight_ranges;   /* of char *, or NULL: constants to move, each "0xSTART:0xBYTES" */
};

/* Findings are counted with g_rc_box, since runs share them. */
void finding_release(void *item);

/* An array of struct finding * that releases its items. */
GPtrArray *findings_new(void);

/* It has the kind's usual severity, which the caller may change. */
struct finding *findings_add(GPtrArray *findings, enum finding_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds each finding of `from`, which may be NULL. Both arrays then hold it. */
void findings_add_all(GPtrArray *findings, const GPtrArray *from);

/* FINDING_OTHER if no kind has that code. */
enum finding_kind finding_kind_of(const char *code);

bool finding_has_trait(const struct finding *finding, enum finding_trait trait);

/* The first of that kind, or NULL. */
struct finding *findings_find(const GPtrArray *findings, enum finding_kind kind);

/* By severity, and otherwise as they were. */
void findings_sort(GPtrArray *findings);

void finding_add_row(struct finding *finding, guint row);

#endif
