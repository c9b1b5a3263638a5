/* The keys of a JSON report, described once for its writer and its reader. See docs/json.md. */
#ifndef NPUPROF_PROFILE_SCHEMA_H
#define NPUPROF_PROFILE_SCHEMA_H

#include "base/json.h"
#include "profile/profile.h"

/* Each says what lies at the field's offset. */
enum field_type {
    FIELD_FIGURE,       /* double */
    FIELD_TEXT,         /* char *, owned */
    FIELD_NAME,         /* const char *, interned */
    FIELD_FLAG,         /* bool */
    FIELD_INDEX,        /* int; null for -1 */
    FIELD_SIZE,         /* unsigned; null for 0 */
    FIELD_CHOICE,       /* an enum, as one of `choices` */
    FIELD_ORIGIN,       /* enum origin, as "is it simulated?" */
    FIELD_CLOCK,        /* nothing: the profile's clock, repeated where a figure depends on it */
    FIELD_STREAM_HASH,  /* a whole struct run_stream; its hash in hex, or null */
    FIELD_COUNTERS,     /* struct counters, for their values */
    FIELD_COUNTER_RUNS, /* the same, for their turns */
    FIELD_TEXTS,        /* GPtrArray of char *, or NULL */
    FIELD_NUMBERS,      /* GArray of 32-bit numbers, none negative, or NULL */
    FIELD_SPANS,        /* GArray of struct span */
    FIELD_OBJECT,       /* a struct with `members` */
    FIELD_MEASUREMENT,  /* the same, but null while its first member is UNKNOWN */
    FIELD_LIST,         /* GPtrArray of structs with `members`, or NULL */
};

/* A table of fields ends with a zeroed one. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    bool required;              /* a reader refuses an object without it */
    const char *const *choices; /* NULL-terminated; "" stands for null */
    const struct field *members;
    void *(*add)(struct profile *profile); /* appends a blank item to a list */
};

/* One object of "runs" holds both: the first is of struct run, the second of struct profile. */
extern const struct field run_fields[];
extern const struct field profile_fields[];

extern const struct field span_fields[];

/* The names of enum values, which other formats share. */
extern const char *const basis_keys[];
extern const char *const clock_keys[];
extern const char *const row_kind_keys[];
extern const char *const part_kind_keys[];
extern const char *const region_kind_keys[];

/* The value of "simulated"; null if unknown. */
json_t *json_simulated(enum origin origin);

#endif
