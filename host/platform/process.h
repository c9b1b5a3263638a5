/* How the program starts, and how it is told to end. */
#ifndef NPUPROF_PLATFORM_PROCESS_H
#define NPUPROF_PLATFORM_PROCESS_H

#include <stdbool.h>

/* Call it first. Afterwards bytes are read and written unchanged, and a closed pipe is an error of
 * the write. Returns the arguments to use in place of `argv`, with file names as GLib wants them.
 */
char **process_start(char **argv);

/* Call it once. `clean_up` runs at exit, and when Ctrl-C or a signal ends the program: on Windows
 * in another thread, elsewhere in a signal handler. */
void process_clean_up_at_any_end(void (*clean_up)(void));

/* Makes Ctrl-C and its like a request to stop. A second one ends the program at once. */
void process_catch_stop(void);
bool process_stop_requested(void);

#endif
