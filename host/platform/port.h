/* Where `record` reads from: a serial port, a pipe or a file. */
#ifndef NPUPROF_PLATFORM_PORT_H
#define NPUPROF_PLATFORM_PORT_H

#include "base/error.h"

/* Starts zeroed. */
typedef struct console_port {
    const char *name; /* for messages; NULL until it is open */
    int descriptor;
    bool is_serial;
    struct port_state *state; /* each system's own */
} Port;

/* What one port_read gave. */
struct arrival {
    const char *bytes; /* good until the next read */
    size_t length;
    bool ended; /* no more will come */
};

/* "-" is standard input. A serial port is set to raw 8N1 at `baud`, without flow control. */
bool port_open(struct console_port *port, const char *path, int baud, GError **error);

/* Returns as soon as something has arrived, or else after that long. A serial port that goes away
 * has ended; it is no error. */
bool port_read(struct console_port *port, int milliseconds, struct arrival *arrival,
               GError **error);

/* Sets a serial port back as it was found. */
void port_close(struct console_port *port);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Port, port_close)

#endif
