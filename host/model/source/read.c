/* Reads a source model of either format. */
#include "base/file.h"
#include "model/limits.h"
#include "model/source/source.h"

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
    g_autoptr(GBytes) bytes = file_read(path, MAX_FILE_MIB, error);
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
