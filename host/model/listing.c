#include "model/listing.h"

#include "format/stream.h"

enum {
    U55_U65 = 1 << NPU_U55 | 1 << NPU_U65,
    U85 = 1 << NPU_U85,
    ALL = U55_U65 | U85,
};

static const struct {
    const char *name;
    uint16_t code;
    uint8_t npus;
} commands[] = {
#define COMMAND(code, name, npus) {"NPU_" #name, code, npus},
#include "format/commands.def"
#undef COMMAND
};

static const char *command_name(enum npu_kind kind, uint16_t code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].code == code && commands[i].npus >> kind & 1)
            return commands[i].name;
    return NULL;
}

bool listing_next(struct listing *listing, struct listed_command *command)
{
    const struct stream *stream = listing->stream;

    if (listing->offset >= stream->bytes)
        return false;
    const uint32_t *words = &stream->words[listing->offset / 4];
    bool has_payload = npuprof_command_words(words[0]) == 2;

    *command = (struct listed_command){
        .offset = listing->offset,
        .word = words[0],
        .has_payload = has_payload,
        .parameter = words[0] >> 16,
        .payload = has_payload ? words[1] : 0,
        .name = command_name(stream->npu.kind, (uint16_t)words[0]),
    };
    if (listing->operation < stream->operations->len &&
        stream_operation(stream, listing->operation)->offset == listing->offset)
        command->operation = stream_operation(stream, listing->operation++);
    listing->offset += has_payload ? 8 : 4;
    return true;
}
