#include "model/source/pytorch.h"

#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "model/limits.h"

enum {
    /* A node lowers to a few operators at most. */
    MAX_HOPS = 8,
};

static const char *text_in(const json_t *record, const char *part, const char *key)
{
    return json_string_value(json_object_get(json_object_get(record, part), key));
}

/* The stack maps keys to [path, class], outermost first. The root module's path is empty. */
static char *module_path(const json_t *record)
{
    json_t *stack = json_object_get(json_object_get(record, "torch_info"), "nn_module_stack");
    const char *path = NULL;

    for (void *at = json_object_iter(stack); at; at = json_object_iter_next(stack, at))
        path = json_string_value(json_array_get(json_object_iter_value(at), 0));
    return path && *path ? g_strdup(path) : NULL;
}

/* "model.py:42" from `File "/src/model.py", line 42, in forward`; NULL for any other line. */
static char *frame_place(const char *line)
{
    static const char opening[] = "File \"", closing[] = "\", line ";
    const char *start = line + strspn(line, " ");
    const char *end =
        g_str_has_prefix(start, opening) ? strstr(start + strlen(opening), closing) : NULL;

    if (!end)
        return NULL;
    const char *name = end;
    while (!strchr("/\\\"", name[-1]))
        name--;
    return g_strdup_printf("%.*s:%" G_GUINT64_FORMAT, (int)(end - name), name,
                           g_ascii_strtoull(end + strlen(closing), NULL, 10));
}

static bool is_framework(const char *line)
{
    static const char *const places[] = {"/torch/", "/torchao/", "/executorch/backends/",
                                         "/executorch/exir/", "<eval_with_key>"};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (strstr(line, places[i]))
            return true;
    return false;
}

/* The innermost frame that is the model's own code. */
static char *source_line(const json_t *record)
{
    const json_t *trace = json_object_get(json_object_get(record, "torch_info"), "stack_trace");

    for (size_t i = json_array_size(trace); i-- > 0;) {
        const char *line = json_string_value(json_array_get(trace, i));
        char *place = line && !is_framework(line) ? frame_place(line) : NULL;

        if (place)
            return place;
    }
    return NULL;
}

/* Older releases call a convolution's output "layer-N", and give the node's name to the rescale
 * after it. */
static const char *node_name(const struct source_graph *graph, int index)
{
    const struct source_operator *node = source_operator(graph, index);

    for (int hops = 0; hops < MAX_HOPS && node->tensor; hops++) {
        if (!g_str_has_prefix(node->tensor, "layer-"))
            return node->tensor;
        if (node->consumer < 0)
            break;
        node = source_operator(graph, node->consumer);
    }
    return source_operator(graph, index)->tensor;
}

void pytorch_describe(const struct source_graph *graph, int index, struct layer *layer)
{
    const char *location = source_operator(graph, index)->location;
    json_t *record = location ? json_loads(location, 0, NULL) : NULL;
    const char *name = text_in(record, "aten_info", "node_name");

    layer->name = g_strdup(name && *name ? name : node_name(graph, index));
    layer->module_path = module_path(record);
    layer->source_line = source_line(record);
    json_decref(record);
}

bool pytorch_read_records(struct source_graph *graph, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, MAX_DATABASE_MIB, error);
    g_autoptr(GHashTable) by_tensor = g_hash_table_new(g_str_hash, g_str_equal);

    if (!bytes)
        return false;
    FOR_EACH_ELEMENT (struct source_operator, node, graph->operators)
        if (node->tensor)
            g_hash_table_insert(by_tensor, node->tensor, node);
    json_t *records = json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
    size_t count = json_array_size(records);
    bool matches = count > 0;

    for (size_t i = 0; i < count && matches; i++) {
        const char *tensor = text_in(json_array_get(records, i), "tosa_info", "node_name");

        matches = tensor && g_hash_table_contains(by_tensor, tensor);
    }
    for (size_t i = 0; i < count && matches; i++) {
        const json_t *record = json_array_get(records, i);
        struct source_operator *node =
            g_hash_table_lookup(by_tensor, text_in(record, "tosa_info", "node_name"));

        if (!node->location)
            node->location = json_dumps(record, JSON_COMPACT);
    }
    json_decref(records);
    return matches ||
           fail(error, "it is not ExecuTorch's list of the operators of %s", graph->path);
}
