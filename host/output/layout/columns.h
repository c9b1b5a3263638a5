/* The columns that a table of fields gives one format. */
#ifndef NPUPROF_OUTPUT_LAYOUT_COLUMNS_H
#define NPUPROF_OUTPUT_LAYOUT_COLUMNS_H

#include "profile/field.h"

#define MAX_FIELD_DEPTH 4

/* Its texts are interned. */
struct column {
    const char *key; /* its CSV heading */
    const char *title;
    const char *group;         /* the title of the outermost object around it, or NULL */
    const char *event;         /* for a column of a FIELD_COUNTERS, or NULL */
    const struct field *field; /* NULL for one that the caller fills */
    const struct field *objects[MAX_FIELD_DEPTH]; /* that lead to the field */
    unsigned depth;
};

typedef struct columns {
    GArray *list;       /* of struct column */
    GArray *counters;   /* the same: one for each FIELD_COUNTERS, from which events' are made */
    GHashTable *events; /* the keys of those made */
} Columns;

/* The fields that have one of the places; with IN_PAGE, also any other that has a title. */
struct columns *columns_new(const struct field *fields, unsigned places);
void columns_free(struct columns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)

/* Appends a column for each event that the item counted, unless there is one. */
void columns_add_events(struct columns *columns, const struct item *item);

/* Adds a column with no field, before the one with the key `next`, or last if that is NULL. */
void columns_insert(struct columns *columns, const char *key, const char *next);

static inline struct column *column_at(const struct columns *columns, guint index)
{
    return &g_array_index(columns->list, struct column, index);
}

/* A new reference; null if the item lacks it. */
json_t *column_value(const struct column *column, const struct item *item);

/* What people are shown. The caller frees it. */
char *column_text(const struct column *column, const struct item *item);

/* A text as it is, and a list with spaces between or as a shape. The caller frees it. */
char *value_text(json_t *value, enum look look);

#endif
