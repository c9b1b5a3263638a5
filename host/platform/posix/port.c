#include "platform/port.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 << 10,
};

struct port_state {
    struct termios found; /* how a serial port was set before */
    char chunk[CHUNK_BYTES];
};

/* clang-format off */
#define RATE(baud) {baud, B##baud}
static const struct {
    int baud;
    speed_t speed;
} rates[] = {
    RATE(1200), RATE(2400), RATE(4800), RATE(9600), RATE(19200), RATE(38400), RATE(57600),
    RATE(115200), RATE(230400),
#ifdef B4000000
    RATE(460800), RATE(500000), RATE(576000), RATE(921600), RATE(1000000), RATE(1152000),
    RATE(1500000), RATE(2000000), RATE(2500000), RATE(3000000), RATE(3500000), RATE(4000000),
#endif
};
/* clang-format on */

static bool find_speed(int baud, speed_t *speed, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        *speed = rates[i].speed;
        if (rates[i].baud == baud)
            return true;
        g_string_append_printf(known, "%s%d", i ? ", " : "", rates[i].baud);
    }
    return fail(error, "--baud %d: the rates are %s", baud, known->str);
}

static bool set_up_serial(struct console_port *port, speed_t speed, GError **error)
{
    /* Two readers would each get some of the bytes. Terminal programs take this lock too. */
    if (flock(port->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "%s: another program is reading it", port->name);
    if (tcgetattr(port->descriptor, &port->state->found) != 0)
        return fail(error, "%s: %s", port->name, g_strerror(errno));
    port->is_serial = true;

    struct termios wanted = port->state->found, got;
    cfmakeraw(&wanted);
    wanted.c_cflag = (wanted.c_cflag & ~(tcflag_t)(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
    wanted.c_iflag &= ~(tcflag_t)IXOFF;
    if (cfsetspeed(&wanted, speed) != 0 || tcsetattr(port->descriptor, TCSANOW, &wanted) != 0 ||
        tcgetattr(port->descriptor, &got) != 0)
        return fail(error, "%s: %s", port->name, g_strerror(errno));
    return cfgetospeed(&got) == speed ||
           fail(error, "%s: cannot run at that baud rate", port->name);
}

bool port_open(struct console_port *port, const char *path, int baud, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");
    speed_t speed;

    if (!find_speed(baud, &speed, error))
        return false;
    /* Without O_NONBLOCK, opening would wait for a modem's carrier, or for a pipe's writer. */
    port->descriptor =
        is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (port->descriptor < 0)
        return fail(error, "%s: %s%s", path, g_strerror(errno),
                    errno == EACCES ? "; serial ports usually need the group 'dialout'" : "");
    port->name = is_standard_input ? "standard input" : path;
    port->state = g_new0(struct port_state, 1);
    if (!isatty(port->descriptor))
        return true;
    if (tcgetsid(port->descriptor) == getsid(0))
        return fail(error, "%s is this terminal; name a serial port, or pipe a program in",
                    port->name);
    return set_up_serial(port, speed, error);
}

bool port_read(struct console_port *port, int milliseconds, struct arrival *arrival, GError **error)
{
    /* GLib's, since macOS's own poll does not work on devices. */
    GPollFD watch = {.fd = port->descriptor, .events = G_IO_IN};

    *arrival = (struct arrival){.bytes = port->state->chunk};
    if (g_poll(&watch, 1, milliseconds) <= 0)
        return true;
    ssize_t count = read(port->descriptor, port->state->chunk, CHUNK_BYTES);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (count < 0 && !port->is_serial)
        return fail(error, "%s: %s", port->name, g_strerror(errno));
    arrival->length = (size_t)MAX(count, 0);
    arrival->ended = count <= 0;
    return true;
}

void port_close(struct console_port *port)
{
    if (port->is_serial)
        tcsetattr(port->descriptor, TCSANOW, &port->state->found);
    if (port->name && port->descriptor != STDIN_FILENO)
        close(port->descriptor);
    g_free(port->state);
}
