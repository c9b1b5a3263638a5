/* Finds the command stream in the payload that the driver is given. */
#include "internal.h"

#include "../../format/stream.h"

static const uint32_t *find_in_cop1(const uint32_t *words, uint32_t length, uint32_t *count)
{
    for (uint32_t at = 1; at < length; at++) {
        uint32_t action = words[at] & 0xff;

        if (action == NPUPROF_ACTION_STREAM && npuprof_action_words(words[at]) < length - at) {
            *count = npuprof_action_words(words[at]);
            return &words[at + 1];
        }
        if (action == NPUPROF_ACTION_CONFIG)
            at += 2;
    }
    return words;
}

static const uint32_t *find_in_cop2(const uint32_t *words, uint32_t length, uint32_t *count)
{
    for (uint32_t at = NPUPROF_COP2_FIRST_ENTRY; at + NPUPROF_ENTRY_BODY < length;) {
        uint32_t body = at + NPUPROF_ENTRY_BODY;
        uint32_t commands = body + 1 + words[body] / 4;
        uint32_t end = body + words[at + NPUPROF_ENTRY_BYTES] / 4;

        if (words[at] == NPUPROF_ENTRY_TYPE_STREAM && commands <= end && end <= length) {
            *count = end - commands;
            return &words[commands];
        }
        at = end;
    }
    return words;
}

const uint32_t *npuprof_payload_commands(const void *payload, uint32_t payload_bytes,
                                         uint32_t *count)
{
    const uint32_t *words = payload;
    uint32_t length = payload_bytes / sizeof *words;

    *count = 0;
    if (length && words[0] == NPUPROF_COP2)
        return find_in_cop2(words, length, count);
    return find_in_cop1(words, length, count);
}
