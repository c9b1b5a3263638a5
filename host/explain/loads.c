/* A load is the share of the cycles in which a resource is known to have been working or holding
 * others up. Each is a lower bound, so a low one clears a resource only if it was fully counted. */
#include "explain/loads.h"

/* A unit this busy bounds the time whatever else goes on: little could be won elsewhere. */
#define SATURATED 0.85
/* The highest load decides from here, and from LEADING if its rivals are known and a MARGIN behind.
 */
#define DECISIVE 0.75
#define MARGIN 1.2
#define LEADING 0.5
/* A memory with this many times the other's reads is the one that a unit waits for. */
#define DOMINANT 4
/* An active MAC array with less than this share of it in use is worth a remark. */
#define POORLY_FILLED 0.5

struct load {
    double share;
    const char *phrase; /* goes before the share */
    const char *ending;
};

static void raise_load(struct load *load, double share, const char *phrase, const char *ending)
{
    if (known(share) && !(load->share >= share))
        *load = (struct load){fmin(share, 1), phrase, ending};
}

static void weigh_port(const struct study *study, const struct activity *activity, enum port port,
                       struct load *load)
{
    const struct port_activity *counts = &activity->ports[port];
    const bool sram = port == PORT_SRAM;
    const char *ran_at = sram ? "SRAM ran at" : "external memory ran at";
    double port_cycles = activity->cycles * port_count(study->npu, port);

    raise_load(
        load,
        ratio(study_port_bytes(study, activity, port), activity->cycles * study->speeds[port]),
        ran_at, "its stated speed");
    raise_load(load, ratio(port_peak_beats(counts), port_cycles), ran_at, "the bus's limit");
    raise_load(load, ratio(counts->held_cycles, port_cycles),
               sram ? "SRAM held transfers back in" : "external memory held transfers back in",
               "the cycles");
}

/* Stall events say that a unit waited for memory, and only the traffic says for which. Where it
 * cannot, the load is that of BOUND_UNDECIDED. */
static void weigh_waits(const struct study *study, const struct activity *activity,
                        struct load *loads)
{
    double sram = activity->ports[PORT_SRAM].read_beats;
    double external = activity->ports[PORT_EXTERNAL].read_beats;
    enum bound source = external > sram * DOMINANT   ? BOUND_EXTERNAL_MEMORY
                        : sram > external * DOMINANT ? BOUND_SRAM
                                                     : BOUND_UNDECIDED;
    bool maps_in_sram =
        study->npu.kind == NPU_U55 || study->activity.ports[PORT_EXTERNAL].write_beats == 0;

    /* Weights are often a small part of the reads, so SRAM's must be nearly all of them. */
    if (known(activity->macs_wait_for_weights + activity->decoder_waits_for_memory) &&
        (source == BOUND_EXTERNAL_MEMORY || external == 0))
        raise_load(&loads[source],
                   ratio(fmin(activity->macs_wait_for_weights, activity->decoder_waits_for_memory),
                         activity->cycles),
                   "the MACs waited for weights from memory in", "the cycles");
    raise_load(&loads[maps_in_sram ? BOUND_SRAM : source],
               ratio(activity->waits_for_feature_maps, activity->cycles),
               "a unit waited for feature maps in", "the cycles");
}

static void weigh(const struct study *study, const struct activity *activity,
                  const struct work *work, struct load *loads)
{
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        loads[bound].share = UNKNOWN;
    raise_load(&loads[BOUND_MACS], ratio(activity->macs, activity->cycles),
               "the MACs were active in", "the cycles");
    if (!known(activity->macs))
        raise_load(&loads[BOUND_MACS], ratio(study_mac_floor(study, work), activity->cycles),
                   "the multiplies alone need", "the cycles");
    raise_load(&loads[BOUND_OUTPUT_UNIT], ratio(activity->output_unit, activity->cycles),
               "the output unit was active in", "the cycles");
    raise_load(&loads[BOUND_WEIGHT_DECODING], ratio(activity->decoder, activity->cycles),
               "the weight decoder was active in", "the cycles");
    weigh_port(study, activity, PORT_SRAM, &loads[BOUND_SRAM]);
    weigh_port(study, activity, PORT_EXTERNAL, &loads[BOUND_EXTERNAL_MEMORY]);
    weigh_waits(study, activity, loads);
}

static bool port_is_weighed(const struct study *study, const struct activity *activity,
                            enum port port)
{
    const struct port_activity *counts = &activity->ports[port];

    return known(counts->held_cycles) || port_beats(counts) == 0 ||
           known(study_port_bytes(study, activity, port) + study->speeds[port]);
}

static enum bound heaviest(const struct load *loads, enum bound first, enum bound last)
{
    enum bound found = BOUND_UNDECIDED;

    for (enum bound bound = first; bound <= last; bound++)
        if (known(loads[bound].share) && (!found || loads[bound].share >= loads[found].share))
            found = bound;
    return found;
}

static bool leads_clearly(const struct load *loads, enum bound leader, const bool *telling)
{
    for (enum bound rival = BOUND_EXTERNAL_MEMORY; rival <= BOUND_OUTPUT_UNIT; rival++)
        if (rival != leader &&
            (!telling[rival] || loads[rival].share * MARGIN > loads[leader].share))
            return false;
    return true;
}

static void append_load(GString *text, const struct load *load)
{
    g_string_append_printf(text, "%s%s %s of %s", text->len ? "; " : "", load->phrase,
                           percent_text(load->share).text, load->ending);
}

static char *describe(const struct load *loads, enum bound bound, const bool *telling)
{
    GString *text = g_string_new(NULL);

    if (bound)
        append_load(text, &loads[bound]);
    if (bound != BOUND_MACS && telling[BOUND_MACS])
        append_load(text, &loads[BOUND_MACS]);
    for (enum bound other = BOUND_EXTERNAL_MEMORY; other <= BOUND_OUTPUT_UNIT; other++)
        if (other != bound && other != BOUND_MACS && telling[other] &&
            loads[other].share >= (bound ? LEADING : LEADING / 2))
            append_load(text, &loads[other]);
    if (!bound && loads[BOUND_UNDECIDED].share >= LEADING / 2)
        append_load(text, &loads[BOUND_UNDECIDED]);
    if (!text->len)
        return g_string_free(text, TRUE);
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}

enum bound loads_judge(const struct study *study, const struct activity *activity,
                       const struct work *work, char **evidence)
{
    struct load loads[BOUND_COUNT];
    const bool telling[BOUND_COUNT] = {
        [BOUND_EXTERNAL_MEMORY] = port_is_weighed(study, activity, PORT_EXTERNAL),
        [BOUND_SRAM] = port_is_weighed(study, activity, PORT_SRAM),
        [BOUND_WEIGHT_DECODING] = known(activity->decoder),
        [BOUND_MACS] = known(activity->macs + activity->cycles),
        [BOUND_OUTPUT_UNIT] = known(activity->output_unit),
    };

    weigh(study, activity, work, loads);
    enum bound bound = heaviest(loads, BOUND_WEIGHT_DECODING, BOUND_OUTPUT_UNIT);
    if (!bound || loads[bound].share < SATURATED)
        bound = heaviest(loads, BOUND_EXTERNAL_MEMORY, BOUND_OUTPUT_UNIT);
    if (bound && loads[bound].share < (leads_clearly(loads, bound, telling) ? LEADING : DECISIVE))
        bound = BOUND_UNDECIDED;
    *evidence = describe(loads, bound, telling);

    double filled = ratio(study_mac_floor(study, work), activity->macs);
    if (bound == BOUND_MACS && filled > 0 && filled < POORLY_FILLED) {
        g_autofree char *loads_text = *evidence;

        *evidence =
            g_strdup_printf("%s While active, the array does useful work in %s of its MACs.",
                            loads_text, percent_text(filled).text);
    }
    return bound;
}
