/* Where `record` reads from: a serial port, a pipe or a file. */
#ifndef NPUPROF_CLI_PORT_H
#define NPUPROF_CLI_PORT_H

#include <termios.h>

#include "base/error.h"

/* Starts zeroed. */
typedef struct console_port {
    const char *name; /* for messages; NULL until it is open */
    int descriptor;
    bool is_serial;
    struct termios found; /* how a serial port was set before */
} Port;

/* "-" is standard input. A serial port is set to raw 8N1 at `baud`, without flow control. */
bool port_open(struct console_port *port, const char *path, int baud, GError **error);

/* Sets a serial port back as it was found. */
void port_close(struct console_port *port);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Port, port_close)

#endif
