/* A field declares one figure or text of a struct: its JSON key, and where it is a column.
 * Tables of fields drive every format, and the reader of stored reports. */
#ifndef NPUPROF_PROFILE_FIELD_H
#define NPUPROF_PROFILE_FIELD_H

#include <stddef.h>

#include "base/json.h"
#include "profile/profile.h"

/* Each says what lies at the field's offset, or what its getter returns. */
enum field_type {
    FIELD_END,          /* ends a table */
    FIELD_FIGURE,       /* double */
    FIELD_WHOLE,        /* unsigned */
    FIELD_INDEX,        /* int; null for -1 */
    FIELD_SIZE,         /* unsigned; null for 0 */
    FIELD_BLANK,        /* nothing: a column of text that the table's writer fills */
    FIELD_TEXT,         /* char *, owned */
    FIELD_NAME,         /* const char *, interned */
    FIELD_FLAG,         /* bool */
    FIELD_CHOICE,       /* an enum, as one of `choices` */
    FIELD_ORIGIN,       /* enum origin, as "is it simulated?" */
    FIELD_CLOCK,        /* nothing: the profile's clock, repeated where a figure depends on it */
    FIELD_STREAM_HASH,  /* a whole struct run_stream; its hash in hex, or null */
    FIELD_COUNTERS,     /* struct counters, for their values; a column for each event */
    FIELD_COUNTER_RUNS, /* the same, for their turns */
    FIELD_TEXTS,        /* GPtrArray of char *, or NULL */
    FIELD_NUMBERS,      /* GArray of 32-bit numbers, none negative, or NULL */
    FIELD_ARRAY,        /* GArray of structs with `members`, or NULL */
    FIELD_OBJECT,       /* a struct with `members`; null unless `present` */
    FIELD_INLINE,       /* the same, but its keys join those around it; left out unless `present` */
    FIELD_LIST,         /* GPtrArray of structs with `members`, or NULL; or what `each` visits */
};

/* Where a field is a column. The page's details of a layer show every field that has a title. */
enum place {
    IN_TABLE = 1 << 0, /* for a terminal or Markdown */
    IN_FOLD = 1 << 1,  /* the same, after those; on a narrow terminal, in a second block */
    IN_CSV = 1 << 2,
    IN_PAGE = 1 << 3,
    NOT_IN_JSON = 1 << 4,
};

/* How people are shown it. */
enum look {
    LOOK_PLAIN,     /* 1,234, a text, or a list with spaces between */
    LOOK_DIM,       /* the same, fainter */
    LOOK_AMOUNT,    /* the same, but empty for 0 */
    LOOK_UNGROUPED, /* 1234 */
    LOOK_ROUNDED,   /* 0.125, 12.5, 1,234 */
    LOOK_PERCENT,   /* 12.5% for 0.125 */
    LOOK_SHAPE,     /* 25x5x64, in CSV too */
    LOOK_NAME,      /* shortened to fit */
    LOOK_BAR,
};

/* What fields are read from: a whole document, or an element of one of its lists. */
struct item {
    const void *whole;
    const void *at; /* the struct in `whole` that the fields at hand describe */
    guint index;
    const struct item *holder; /* the item that has the list */
};

/* A pass over a list's elements. */
struct visitor {
    void (*take)(const struct item *element, void *context);
    void *context;
    const struct item *holder;
    guint visited;
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    bool is_pointer;            /* to an object, which is absent if that is NULL */
    size_t size;                /* of that object or an array's element, which a reader zeroes */
    const char *const *choices; /* NULL-terminated; "" stands for null */
    const struct field *members;

    json_t *(*get)(const struct item *item); /* of a derived field, which is never read back */
    bool (*present)(const void *object);
    void (*each)(const struct item *item, struct visitor *visitor);

    bool required;                         /* a reader refuses an object without it */
    void *(*add)(struct profile *profile); /* appends a blank element to a list */

    /* In `heading` and `title`, a * stands for the key or title of the object around the field. */
    unsigned places;
    const char *heading; /* in CSV, if that is not the key; for counters, what leads the event */
    const char *title;   /* for people; likewise */
    enum look look;
    json_t *(*show)(const struct item *item); /* what people see in place of the value */
};

/* A table defines OWNER as the struct that it describes. */
#define AT(name, kind, member) .key = (name), .type = (kind), .offset = offsetof(OWNER, member)
#define SAME(kind, member) AT(#member, kind, member)
#define FIGURE(member) SAME(FIELD_FIGURE, member)
#define DERIVED(name, kind, getter) .key = (name), .type = (kind), .get = (getter)
#define BLANK(name) .key = (name), .type = FIELD_BLANK
#define LIST(name, visit_each, fields)                                                             \
    .key = (name), .type = FIELD_LIST, .each = (visit_each), .members = (fields)
#define SCHEMA_VERSION DERIVED("schema", FIELD_WHOLE, get_schema_version)
#define COLUMN(text, where) .title = (text), .places = (where)
#define BAR(member, where)                                                                         \
    AT("bar", FIELD_FIGURE, member), COLUMN("", (where) | NOT_IN_JSON), .look = LOOK_BAR

/* Defines a getter. The expression sees `item`, and the OWNER as `self`. */
#define GETTER(name, expression)                                                                   \
    static json_t *name(const struct item *item)                                                   \
    {                                                                                              \
        G_GNUC_UNUSED const OWNER *self = item->at;                                                \
        return (expression);                                                                       \
    }

static inline struct item item_of(const void *whole, guint index, const struct item *holder)
{
    return (struct item){whole, whole, index, holder};
}

/* Moves `at` to the field's object. False if that is absent. */
bool field_enter(const struct field *field, struct item *item);

/* For a field's `each`, which calls it for every element. */
void visit(struct visitor *visitor, const void *element);

/* Passes each element of a list to `take`. */
void field_each(const struct field *field, const struct item *item,
                void (*take)(const struct item *element, void *context), void *context);

json_t *get_schema_version(const struct item *item);

/* "Is it simulated?"; null if that is not known. */
json_t *origin_json(enum origin origin);

/* Both return a new reference. */
json_t *field_value(const struct field *field, const struct item *item);
json_t *fields_object(const struct field *fields, const struct item *item);

#endif
