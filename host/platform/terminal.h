/* What a descriptor shows its text on. */
#ifndef NPUPROF_PLATFORM_TERMINAL_H
#define NPUPROF_PLATFORM_TERMINAL_H

#include <stdbool.h>

/* All zero for a file or a pipe. */
struct terminal {
    bool present;
    bool takes_escapes; /* colour, and erasing a line */
    unsigned columns;   /* 0 if it does not say */
};

struct terminal terminal_of(int descriptor);

#endif
