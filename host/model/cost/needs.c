#include "model/cost/needs.h"

static void add_scaled(struct needs *sum, const struct needs *more, double factor)
{
    sum->input_cycles += factor * more->input_cycles;
    sum->decoder_cycles += factor * more->decoder_cycles;
    sum->mac_cycles += factor * more->mac_cycles;
    sum->output_cycles += factor * more->output_cycles;
    for (enum port port = 0; port < PORT_COUNT; port++) {
        for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            struct traffic traffic = more->traffic[port][channel];

            sum->traffic[port][channel].beats += factor * traffic.beats;
            sum->traffic[port][channel].transactions += factor * traffic.transactions;
        }
    }
}

void needs_add(struct needs *chain, const struct needs *kernel)
{
    if (chain->output_pieces > 0)
        add_scaled(chain, kernel, 1);
    else
        *chain = *kernel;
}

void needs_scale(struct needs *needs, double factor)
{
    add_scaled(needs, needs, factor - 1);
}

double needs_beats(const struct needs *needs, enum port port, bool writes)
{
    double beats = 0;

    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channel_writes(channel) == writes)
            beats += needs->traffic[port][channel].beats;
    return beats;
}
