/* docs/json.md says what each means. */
#include "profile/columns.h"

#define NEEDED(name, member) AT(name, FIELD_FIGURE, member), .required = true

static const char *const cause_keys[] = {
    "macs", "output-unit", "weights", "feature-maps", "previous-operation", "unexplained", NULL,
};
static const char *const change_keys[] = {
    "ideal-memory", "twice-the-macs", "weights-in-sram", "arena-in-sram", NULL,
};
static const char *const grounds_keys[] = {"counters", "forecast", NULL};

#define OWNER struct cause_share
GETTER(show_cause, json_text(cause_titles[self->cause]))
GETTER(show_grounds, json_text(self->grounds == GROUNDS_FORECAST ? "forecast" : ""))

const struct field cause_share_fields[] = {
    {SAME(FIELD_CHOICE, cause), .choices = cause_keys, .required = true,
     COLUMN("Where the NPU's cycles go", IN_TABLE), .show = show_cause},
    {NEEDED("share", share), COLUMN("Share", IN_TABLE), .look = LOOK_PERCENT},
    {BAR(share, IN_TABLE)},
    {AT("from", FIELD_CHOICE, grounds), .choices = grounds_keys, COLUMN("From", IN_TABLE),
     .show = show_grounds},
    {0},
};
#undef OWNER

#define OWNER struct what_if
const struct field what_if_fields[] = {
    {SAME(FIELD_CHOICE, change), .choices = change_keys, .required = true},
    {NEEDED("low", low)},
    {NEEDED("high", high)},
    {AT("from", FIELD_CHOICE, grounds), .choices = grounds_keys},
    {0},
};
#undef OWNER

#define OWNER struct expectation
static const struct field by_cause_fields[] = {
    {NEEDED("macs", by_cause[CAUSE_MACS])},
    {NEEDED("output_unit", by_cause[CAUSE_OUTPUT_UNIT])},
    {NEEDED("weights", by_cause[CAUSE_WEIGHTS])},
    {NEEDED("feature_maps", by_cause[CAUSE_FEATURE_MAPS])},
    {NEEDED("previous_operation", by_cause[CAUSE_PREVIOUS_OPERATION])},
    {0},
};

static const struct field with_fields[] = {
    {NEEDED("ideal_memory", after[UPGRADE_IDEAL_MEMORY])},
    {NEEDED("ideal_external_memory", with_ideal_external)},
    {NEEDED("no_latency", without_latency)},
    {NEEDED("twice_the_macs", after[UPGRADE_TWICE_THE_MACS])},
    {NEEDED("weights_in_sram", after[UPGRADE_WEIGHTS_IN_SRAM])},
    {NEEDED("arena_in_sram", after[UPGRADE_ARENA_IN_SRAM])},
    {0},
};

const struct field expectation_fields[] = {
    {NEEDED("cycles", cycles)},
    {NEEDED("mac_active_cycles", mac_active)},
    {NEEDED("output_active_cycles", output_active)},
    {NEEDED("external_read_bytes", external_read_bytes)},
    {.key = "cycles_by_cause", .type = FIELD_OBJECT, .members = by_cause_fields, .required = true},
    {.key = "cycles_with", .type = FIELD_OBJECT, .members = with_fields, .required = true},
    {0},
};
#undef OWNER
