/* What an operation asks of the NPU's units and of its bus, however fast the memories are. */
#ifndef NPUPROF_MODEL_COST_NEEDS_H
#define NPUPROF_MODEL_COST_NEEDS_H

#include "model/cost/architecture.h"
#include "model/decode.h"

struct traffic {
    double beats, transactions;
};

/* Zeroed, it asks for nothing. */
struct needs {
    /* The cycles for which each unit works */
    double input_cycles;   /* filling the input buffer */
    double decoder_cycles; /* unpacking weights */
    double mac_cycles;     /* MAC_ACTIVE */
    double output_cycles;  /* AO_ACTIVE */
    struct traffic traffic[PORT_COUNT][CHANNEL_COUNT];

    /* A kernel passes through the units in pieces: a block of output takes one or more of input. */
    double input_pieces, output_pieces;
    double input_pieces_held; /* by the input buffer at once */
    bool reads_early;         /* its block dependency lets it ask before the previous kernel ends */
    bool fast_weights;        /* U85: they go through the fast decoder */
};

/* Says how much of an access, from 0 to 1, goes to the external port. */
struct memory_map {
    double (*external_share)(const struct access *access, const void *context);
    const void *context;
};

/* Adds a kernel to a U85 chain, which runs as one kernel in the pieces of its first. */
void needs_add(struct needs *chain, const struct needs *kernel);

/* The same operation, `factor` times as large. */
void needs_scale(struct needs *needs, double factor);

double needs_beats(const struct needs *needs, enum port port, bool writes);

#endif
