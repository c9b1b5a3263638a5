#include "output/report/sections.h"
#include "profile/quantity.h"

#define OWNER struct counter
GETTER(get_mean, json_figure(mean_count(item->holder->whole, self->name)))

static const struct field counter_fields[] = {
    {SAME(FIELD_NAME, name), COLUMN("Event", IN_TABLE | IN_PAGE), .look = LOOK_NAME},
    {DERIVED("mean", FIELD_FIGURE, get_mean), COLUMN("One inference", IN_TABLE | IN_PAGE)},
    {FIGURE(value), COLUMN("Whole run", IN_TABLE | IN_PAGE)},
    {FIGURE(runs), COLUMN("Jobs counted", IN_TABLE | IN_PAGE)},
    {0},
};
#undef OWNER

void section_counters(const struct output *output, const struct profile *profile)
{
    const struct run *run = profile->run;
    struct item holder = item_of(run, 0, NULL);
    g_autoptr(Table) table = table_new(output, counter_fields);

    if (!run->counters.count)
        return;
    prose_heading(output, "Counters (%s)", view_origin(run));
    for (guint i = 0; i < run->counters.count; i++) {
        struct item counter = item_of(&run->counters.items[i], i, &holder);

        table_add(table, &counter);
    }
    if (run->basis == BASIS_MEAN || run->inferences == 1)
        table_hide(table, "value");
    else if (!known(run->inferences))
        table_hide(table, "mean");
    if (view_is_partial(run))
        table_retitle(table, "mean", "Part of an inference");
    prose_table(table);
    if (table_shows(table, "runs"))
        prose_paragraph(output, STYLE_DIM,
                        "Events took turns: each is scaled up from the jobs that counted it.");
}
