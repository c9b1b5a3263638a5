#include "base/figure.h"
#include "base/text.h"
#include "model/listing.h"
#include "output/inspect/inspect.h"
#include "output/layout/prose.h"

static void put_place(FILE *file, const struct access *access)
{
    if (access->region == REGION_NONE)
        fputs("the NPU", file);
    else
        fprintf(file, "region %d + 0x%" G_GINT64_MODIFIER "x", access->region, access->address);
}

static void put_map(FILE *file, const char *prefix, const struct feature_map *map)
{
    if (map->depth)
        fprintf(file, "%s%ux%ux%u", prefix, map->height, map->width, map->depth);
}

static void put_remark(FILE *file, const struct stream *stream, const struct operation *operation)
{
    fprintf(file, "%8s; %s ", "", operation->title);
    if (operation->kind == OPERATION_DMA) {
        fprintf(file, "of %s bytes from ", grouped((double)operation->source.bytes).text);
        put_place(file, &operation->source);
        fputs(" to ", file);
        put_place(file, &operation->destination);
    } else {
        g_autoptr(json_t) kernel = kernel_phrase(operation);

        if (json_is_string(kernel))
            fprintf(file, "%s ", json_string_value(kernel));
        put_map(file, "", &operation->ifm);
        put_map(file, operation->ifm.depth ? ", " : "", &operation->ifm2);
        put_map(file, " -> ", &operation->ofm);
    }
    if (operation->layer >= 0) {
        g_autofree char *name = text_printable(
            ((const struct layer *)stream->layers->pdata[operation->layer])->short_name);

        fprintf(file, " (%s)", name);
    }
    fputc('\n', file);
}

static void put_command(FILE *file, const struct listed_command *command)
{
    char payload[9] = "";

    if (command->has_payload)
        g_snprintf(payload, sizeof payload, "%08x", command->payload);
    fprintf(file, "%7u  0x%06x  %08x %8s  %-28s %u", command->offset, command->offset,
            command->word, payload, command->name ? command->name : "(unknown)",
            command->parameter);
    if (command->has_payload)
        fprintf(file, ", %u", command->payload);
    fputc('\n', file);
}

void inspect_disassembly(const struct output *output, const struct inventory *inventory)
{
    const char *fence = output->format == FORMAT_MARKDOWN ? "```\n" : "";
    g_autofree char *name = g_path_get_basename(inventory->model->path);

    prose_title(output, "%s", name);
    for (guint s = 0; s < inventory->model->streams->len; s++) {
        struct listing listing = {.stream = inventory->streams[s].stream};
        struct listed_command command;

        prose_heading(output, "Stream %u: %s, %s bytes", s, npu_title(listing.stream->npu).text,
                      grouped(listing.stream->bytes).text);
        fprintf(output->file, "%s%s", *fence ? "\n" : "", fence);
        fprintf(output->file, "%7s  %-8s  %-17s  %-28s %s\n", "Offset", "", "Words", "Command",
                "Values");
        while (listing_next(&listing, &command)) {
            put_command(output->file, &command);
            if (command.operation)
                put_remark(output->file, listing.stream, command.operation);
        }
        fputs(fence, output->file);
    }
}
