#include "model/source/source.h"

#include <string.h>

#include "base/figure.h"
#include "base/files_read.h"
#include "model/file.h"
#include "model/limits.h"

static void operator_clear(struct source_operator *node)
{
    g_free(node->type);
    g_free(node->tensor);
    g_free(node->location);
}

static void graph_free(struct source_graph *graph)
{
    g_free(graph->path);
    g_array_unref(graph->operators);
    g_array_unref(graph->visit_order);
    g_free(graph);
}

GPtrArray *source_graphs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
}

bool source_count_items(struct source_reader *reader, size_t items, GError **error)
{
    reader->items += items + 1;
    if (reader->items > 16 * (size_t)MAX_OPERATIONS)
        return fail(error,
                    "the network has more than the limit of %s operators, tensors and connections",
                    grouped(16.0 * MAX_OPERATIONS).text);
    return fb_check(&reader->buffer, error);
}

struct source_graph *source_add_graph(struct source_reader *reader, uint32_t operators,
                                      GError **error)
{
    if (!source_count_items(reader, 4 * (size_t)operators, error))
        return NULL;
    if (reader->graphs->len >= MAX_COMPANIONS) {
        set_error(error, "there are more than the limit of %s source graphs",
                  grouped(MAX_COMPANIONS).text);
        return NULL;
    }
    struct source_graph *graph = g_new0(struct source_graph, 1);

    graph->path = g_strdup(reader->path);
    graph->visit_order = g_array_new(FALSE, FALSE, sizeof(int));
    graph->operators = g_array_new(FALSE, TRUE, sizeof(struct source_operator));
    g_array_set_clear_func(graph->operators, (GDestroyNotify)operator_clear);
    g_array_set_size(graph->operators, operators);
    for (uint32_t i = 0; i < operators; i++)
        source_operator(graph, i)->producer = source_operator(graph, i)->consumer = NO_OPERATOR;
    g_ptr_array_add(reader->graphs, graph);
    return graph;
}

struct shape source_shape(struct fb_vector dimensions)
{
    uint32_t rank = dimensions.count;

    if (!rank)
        return (struct shape){UNKNOWN, UNKNOWN, UNKNOWN};
    return (struct shape){rank > 2 ? fb_int_at(dimensions, rank - 3) : 1,
                          rank > 1 ? fb_int_at(dimensions, rank - 2) : 1,
                          fb_int_at(dimensions, rank - 1)};
}

void source_connect(struct source_graph *graph, int producer, int consumer, bool is_first_input)
{
    if (producer < 0)
        return;
    int *known_consumer = &source_operator(graph, producer)->consumer;

    *known_consumer = *known_consumer == NO_OPERATOR || *known_consumer == consumer
                          ? consumer
                          : SEVERAL_OPERATORS;
    if (is_first_input)
        source_operator(graph, consumer)->producer = producer;
}

static bool read_by_content(struct source_reader *reader, GError **error)
{
    if (fb_identified(reader->buffer.data, reader->buffer.size, "TFL3"))
        return source_read_tflite(reader, error);
    if (fb_identified(reader->buffer.data, reader->buffer.size, "TOSA"))
        return source_read_tosa(reader, error);
    return fail(
        error,
        "this is not a source model: expected the .tflite or .tosa file that Vela was given");
}

bool source_graphs_read(GPtrArray *graphs, const char *path, GError **error)
{
    files_read_add(path);
    g_autoptr(GBytes) bytes = file_map(path, MAX_FILE_MIB, error);
    guint before = graphs->len;

    if (!bytes)
        return false;
    struct source_reader reader = {
        graphs, path, {.data = g_bytes_get_data(bytes, NULL), .size = g_bytes_get_size(bytes)}, 0};
    if (read_by_content(&reader, error) && fb_check(&reader.buffer, error) &&
        (graphs->len > before || fail(error, "the network is empty")))
        return true;
    g_ptr_array_set_size(graphs, before);
    return false;
}

/* Indices restart in each subgraph and no column names it, but rows come subgraph by subgraph. */
static bool is_of_another_graph(const struct source_graph *graph, const struct database *database,
                                const struct db_operator *row)
{
    if (row->position < 0)
        return false;
    if (database->source_operators == graph->in_file.operators)
        return row->position - graph->before.operators >= graph->operators->len;
    return database->source_operators == graph->in_file.visited &&
           row->position - graph->before.visited >= graph->visit_order->len;
}

int source_index(const struct source_graph *graph, const struct database *database,
                 const struct db_operator *row)
{
    guint position = row->position - graph->before.visited;

    if (is_of_another_graph(graph, database, row))
        return NO_OPERATOR;
    if (database->has_ext_keys)
        return (guint)row->ext_key < graph->operators->len ? row->ext_key : NO_OPERATOR;
    return position < graph->visit_order->len ? g_array_index(graph->visit_order, int, position)
                                              : NO_OPERATOR;
}

static bool types_agree(const char *vela_type, const char *type)
{
    /* Of these Vela's name is sure; it has others of its own. */
    static const char *const sure[] = {"CONV_2D",
                                       "DEPTHWISE_CONV_2D",
                                       "FULLY_CONNECTED",
                                       "AVERAGE_POOL_2D",
                                       "MAX_POOL_2D",
                                       "ADD",
                                       "SUB",
                                       "MUL",
                                       "SOFTMAX",
                                       NULL};
    g_autofree char *spelt = db_type_name(vela_type);

    return !type || !g_strv_contains(sure, type) || strcmp(spelt, type) == 0;
}

static bool row_fits(const struct source_graph *graph, const struct database *database,
                     const struct db_operator *row, GError **error)
{
    int index = source_index(graph, database, row);

    if (index == NO_OPERATOR)
        return fail(error, "it has only %u operators", graph->operators->len);
    const struct source_operator *node = source_operator(graph, index);
    const struct shape *a = &node->output, *b = &row->output;
    bool comparable = a->height > 0 && a->width > 0 && a->depth > 0 && shape_volume(*b) > 0;

    if (types_agree(row->type, node->type) &&
        (!comparable || (a->height == b->height && a->width == b->width && a->depth == b->depth)))
        return true;
    return fail(
        error,
        "its operator %d%s%s makes %.0fx%.0fx%.0f, but Vela compiled a %s of %.0fx%.0fx%.0f there",
        index, node->type ? ", " : "", node->type ? node->type : "", a->height, a->width, a->depth,
        row->type, b->height, b->width, b->depth);
}

/* Two networks can share an architecture. Vela keeps most tensors' names, so some should recur. */
static bool names_fit(const struct source_graph *graph, const GArray *commands, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const struct db_work *last = NULL;
    const char *stranger = NULL;
    int balance = 0;

    for (guint i = 0; i < graph->operators->len; i++)
        if (source_operator(graph, i)->tensor)
            g_hash_table_add(names, source_operator(graph, i)->tensor);
    for (guint i = 0; i < commands->len; i++) {
        const struct db_work *work = g_array_index(commands, struct db_command, i).work;

        if (work == last || !work->name || !(work->slice_weight_bytes > 0) ||
            strchr(work->name, '?'))
            continue;
        last = work;
        if (g_hash_table_contains(names, work->name)) {
            balance += 4;
        } else if (work->optimised && work->optimised->source &&
                   strcmp(work->optimised->type, work->optimised->source->type) == 0) {
            stranger = stranger ? stranger : work->name;
            balance--;
        }
    }
    return balance > -3 || fail(error, "it has no tensor '%.80s'", stranger);
}

bool source_fits(const struct source_graph *graph, const struct database *database,
                 const GArray *commands, GError **error)
{
    bool any = false;

    for (guint i = 0; i < commands->len; i++) {
        const struct db_operator *optimised =
            g_array_index(commands, struct db_command, i).work->optimised;
        const struct db_operator *row = optimised ? optimised->source : NULL;

        if (!row || (database->has_ext_keys ? row->ext_key : row->position) < 0)
            continue;
        if (!row_fits(graph, database, row, error))
            return false;
        any = true;
    }
    if (!any)
        return fail(error, "the database does not say which operator any kernel came from; for "
                           "TOSA that needs Vela 4.4 or later");
    return names_fit(graph, commands, error);
}
