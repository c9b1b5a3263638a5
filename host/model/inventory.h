/* A model's work and memory, added up by operation, layer and stream. */
#ifndef NPUPROF_MODEL_INVENTORY_H
#define NPUPROF_MODEL_INVENTORY_H

#include "model/cost/forecast.h"

struct demand {
    guint kernels, dmas;
    double macs;
    double lost_macs;         /* spent on channels that are only padding */
    double lost_share;        /* of all that the MAC array does; UNKNOWN without MACs */
    double weight_bytes;      /* scales included; a layer counts its own once */
    double weight_read_bytes; /* by kernels: stripes each read them again */
    double dma_bytes;
    double estimate_cycles;
    unsigned regions_read, regions_written; /* a bit for each */
    bool chained;                           /* some kernel is part of a U85 chain */
    const struct cost *forecast;            /* or NULL */
};

struct operation_entry {
    const struct operation *operation;
    const struct layer *layer; /* or NULL */
    struct demand demand;
    int first_feeder,
        next_feeder; /* a list, by index, of the DMAs that feed a kernel; -1 ends it */
};

struct stream_entry {
    const struct stream *stream;
    struct demand demand;
    struct demand *layers;
    struct operation_entry *operations;
    guint *by_layer; /* indices of the operations: layer after layer, and then those of none */
};

typedef struct inventory {
    const struct model *model;
    struct stream_entry *streams;
    struct demand demand;
    guint cpu_operators;
    bool several_subgraphs;            /* have operators, so the steps are not one sequence */
    double region_bytes[REGION_COUNT]; /* what the application must provide */
} Inventory;

/* The model must outlive it. */
struct inventory *inventory_new(const struct model *model);

/* Gives each demand its part of the forecast, which must outlive the inventory. */
void inventory_add_forecast(struct inventory *inventory, const struct forecast *forecast);

void inventory_free(struct inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

/* "conv", "depthwise", "pool", "elementwise", "resize" or "dma". */
const char *operation_kind_key(enum operation_kind kind);

/* What Vela keeps in a region: "constants", "arena"... */
const char *region_role(unsigned region);

/* Why a kernel has no source operator; NULL if it has one, and for a DMA. */
const char *why_no_source_op(const struct operation_entry *entry);

#endif
