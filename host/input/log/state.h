/* What one dialect remembers, for as long as a block or a boot lasts. No other file sees it. */
#ifndef NPUPROF_INPUT_LOG_STATE_H
#define NPUPROF_INPUT_LOG_STATE_H

#include <stddef.h>

struct state;

struct state_type {
    size_t size;
    void (*end)(void *state); /* or NULL */
};

/* The list's state of that type, which starts zeroed. */
void *state_of(struct state **states, const struct state_type *type);
void states_end(struct state **states);

#endif
