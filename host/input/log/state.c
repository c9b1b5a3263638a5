#include "input/log/state.h"

#include <glib.h>

struct state {
    struct state *next;
    const struct state_type *type;
    max_align_t data[];
};

void *state_of(struct state **states, const struct state_type *type)
{
    while (*states && (*states)->type != type)
        states = &(*states)->next;
    if (!*states) {
        *states = g_malloc0(sizeof **states + type->size);
        (*states)->type = type;
    }
    return (*states)->data;
}

void states_end(struct state **states)
{
    for (struct state *state; (state = *states); g_free(state)) {
        *states = state->next;
        if (state->type->end)
            state->type->end(state->data);
    }
}
