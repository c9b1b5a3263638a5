/* Reads a system configuration from a Vela configuration file, such as vela.ini. */
#ifndef NPUPROF_SETTINGS_VELA_CONFIG_H
#define NPUPROF_SETTINGS_VELA_CONFIG_H

#include "base/error.h"
#include "model/cost/memory.h"

struct vela_memory {
    double clock_scale; /* beats a cycle on each port; 0 if the file states none */
    double ports_used;
    enum memory_kind kind;
    double read_latency, write_latency; /* in cycles; UNKNOWN if the file states none */
    double max_reads, max_writes;       /* on each port; 0 if the file states none */
};

struct vela_system {
    const char *name; /* interned; NULL if there is none */
    double clock_hz;  /* 0 if the file states none */
    struct vela_memory axi[2];
};

/* `name` may be NULL if the file has only one system configuration. */
bool vela_config_parse(const char *text, size_t length, const char *name,
                       struct vela_system *system, GError **error);

/* Errors name the file. */
bool vela_config_read(const char *path, const char *name, struct vela_system *system,
                      GError **error);

#endif
