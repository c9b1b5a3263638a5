#include "model/payload.h"

#include <string.h>

#include "base/npu.h"
#include "format/stream.h"
#include "model/flatbuffer.h"
#include "model/limits.h"

enum {
    COP2_FIRST_ENTRY = 16,
    COP2_STREAM_ENTRY = 1,
    COP2_CONFIG_IN_METADATA = 12,
};

bool is_payload(const uint8_t *data, size_t size)
{
    return size >= 4 && (memcmp(data, "COP1", 4) == 0 || memcmp(data, "COP2", 4) == 0);
}

static bool truncated(GError **error)
{
    return fail(error, "the driver payload is truncated: it ends before its command stream does");
}

static bool find_in_cop1(const uint8_t *data, size_t size, struct payload *found, GError **error)
{
    for (size_t at = 4; at + 4 <= size; at += 4) {
        uint32_t action = little_endian(data + at, 4);

        if (data[at] == NPUPROF_ACTION_STREAM) {
            found->start = at + 4;
            found->bytes = 4 * (uint64_t)npuprof_action_words(action);
            return true;
        }
        if (data[at] == NPUPROF_ACTION_CONFIG) {
            if (size - at < 12)
                break;
            found->has_config = true;
            found->config = little_endian(data + at + 4, 4);
            found->architecture = little_endian(data + at + 8, 4);
            at += 8;
        } else if (data[at] != NPUPROF_ACTION_PADDING) {
            return fail(error, "the driver payload has an unknown action, %u, at byte %zu",
                        data[at], at);
        }
    }
    return truncated(error);
}

/* An entry is a type, a length, and that many bytes: here a length, metadata and the commands. */
static bool find_in_cop2(const uint8_t *data, size_t size, struct payload *found, GError **error)
{
    for (uint64_t at = COP2_FIRST_ENTRY; at + 12 <= size;) {
        uint64_t length = little_endian(data + at + 4, 4);
        uint64_t metadata = little_endian(data + at + 8, 4);

        if (length > size - at - 8)
            break;
        if (little_endian(data + at, 4) != COP2_STREAM_ENTRY) {
            at += 8 + length;
            continue;
        }
        if (metadata < COP2_CONFIG_IN_METADATA + 8 || metadata + 4 > length ||
            (metadata | length | at) % 4)
            return fail(error, "the COP2 payload's header is damaged");
        found->has_config = true;
        found->config = little_endian(data + at + 12 + COP2_CONFIG_IN_METADATA, 4);
        found->architecture = little_endian(data + at + 16 + COP2_CONFIG_IN_METADATA, 4);
        found->start = at + 12 + metadata;
        found->bytes = length - 4 - metadata;
        return true;
    }
    return truncated(error);
}

bool payload_read(const uint8_t *data, size_t size, struct payload *found, GError **error)
{
    if (!is_payload(data, size))
        return fail(error, "the driver payload starts with neither COP1 nor COP2");
    if (!(data[3] == '1' ? find_in_cop1 : find_in_cop2)(data, size, found, error))
        return false;
    if (found->bytes > size - found->start)
        return truncated(error);
    if (found->bytes > MIB(MAX_STREAM_MIB))
        return fail(error, "the command stream is larger than the limit of %d MiB", MAX_STREAM_MIB);
    if (!found->has_config)
        return fail(error, "the driver payload does not say which NPU it is for");
    if (npu_from_config(found->config).kind == NPU_UNKNOWN)
        return fail(
            error,
            "the model is for an unknown NPU, product %u; npuprof knows the Ethos-U55, U65 and U85",
            found->config >> 28);
    return true;
}
