#include "input/input.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "input/capture/dump.h"
#include "input/log/log.h"
#include "input/sample_table.h"

#define CHUNK_BYTES ((size_t)64 << 10)
#define PROGRESS_STEP_BYTES ((size_t)16 << 20)

#define AS_MODEL "; give it to --model, or to 'npuprof inspect'"
#define UNPACK_FIRST "; unpack it first, or pipe it into 'npuprof report -'"

/* Files that get given in place of a log. */
static const struct {
    size_t offset;
    const char *magic;
    const char *what;
} mistakes[] = {
    {4, "TFL3", "a TensorFlow Lite model, not a log" AS_MODEL},
    {4, "ET12", "an ExecuTorch program, not a log" AS_MODEL},
    {4, "BP08", "a bundled ExecuTorch program, not a log" AS_MODEL},
    {0, "COP1", "an Ethos-U payload, not a log" AS_MODEL},
    {4, "TOSA", "a TOSA model, not a log; give it to --source-model"},
    {0, "PK\3\4", "a zip archive, not a log; unpack it first or, if it is Vela's .npz" AS_MODEL},
    {0, "\177ELF", "a program, not a log; run it, and save what it prints"},
    {0, ":02000004", "in Intel's hex format; convert it with 'objcopy -I ihex -O binary'"},
    {0, "\x1f\x8b\x08", "compressed with gzip" UNPACK_FIRST},
    {0, "\3757zXZ", "compressed with xz" UNPACK_FIRST},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd" UNPACK_FIRST},
};

struct source {
    FILE *file; /* NULL once it has ended */
    const struct input_options *options;
    GString *text; /* read, and not yet used */
    size_t bytes_read;
};

static bool has_at(const GString *text, size_t offset, const char *bytes)
{
    size_t length = strlen(bytes);

    return text->len >= offset + length && memcmp(text->str + offset, bytes, length) == 0;
}

static bool read_chunk(struct source *source, GError **error)
{
    const struct input_options *options = source->options;
    size_t held = source->text->len;

    g_string_set_size(source->text, held + CHUNK_BYTES);
    size_t count = fread(source->text->str + held, 1, CHUNK_BYTES, source->file);
    if (ferror(source->file))
        return fail(error, "%s", g_strerror(errno));
    g_string_truncate(source->text, held + count);
    source->bytes_read += count;
    if (count < CHUNK_BYTES)
        source->file = NULL;
    else if (options->progress && source->bytes_read % PROGRESS_STEP_BYTES == 0)
        options->progress((double)source->bytes_read, options->progress_context);
    return true;
}

static bool read_rest(struct source *source, size_t limit, const char *what, GError **error)
{
    while (source->file && source->bytes_read <= limit)
        if (!read_chunk(source, error))
            return false;
    return source->bytes_read <= limit ||
           fail(error, "is over %zu MiB, the limit for %s", limit >> 20, what);
}

/* Puts the text of a debugger's dump in the place of its bytes. */
static bool unpack_dump(struct source *source, GError **error)
{
    if (!dump_recognise(source->text->str, source->text->len))
        return true;
    if (!read_rest(source, INPUT_MAX_WHOLE_BYTES, "a dump of memory", error))
        return false;
    GString *text = dump_text(source->text->str, source->text->len, error);

    if (!text)
        return false;
    g_string_free(source->text, TRUE);
    source->text = text;
    return true;
}

/* UTF-8 is streamed, but UTF-16 is converted whole. */
static bool decode(struct source *source, GError **error)
{
    GString *text = source->text;

    if (text_is_utf16(text->str, text->len) &&
        !read_rest(source, INPUT_MAX_WHOLE_BYTES, "UTF-16 text; save it as UTF-8", error))
        return false;
    g_autoptr(GBytes) decoded = text_decode(text->str, text->len);
    source->text =
        g_string_new_len(g_bytes_get_data(decoded, NULL), (gssize)g_bytes_get_size(decoded));
    g_string_free(text, TRUE);
    return true;
}

static bool starts_like(const GString *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text->str, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED,
                                0);
}

static bool refuse_mistakes(const GString *text, GError **error)
{
    if (!text->len)
        return fail(error, "is empty");
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (has_at(text, mistakes[i].offset, mistakes[i].magic))
            return fail(error, "is %s", mistakes[i].what);
    if (starts_like(text, "(<\\?xml[^>]*>)?\\s*<debug\\b"))
        return fail(error, "is Vela's debug database, not a log; give it to --debug-db");
    return true;
}

/* Either key will do: a tool that sorts keys puts "schema" after the runs. */
static bool is_stored_report(const GString *text)
{
    return starts_like(text, "\\s*\\{.*?\"(schema\"\\s*:\\s*\\d|runs\"\\s*:\\s*\\[)");
}

/* Only asked of a file that gave nothing, since a log may well start with line noise. */
static bool looks_binary(const GString *text)
{
    size_t controls = 0;

    for (size_t i = 0; i < text->len; i++)
        controls += g_ascii_iscntrl(text->str[i]) && !g_ascii_isspace(text->str[i]) &&
                    text->str[i] != '\033';
    return controls > 4 + text->len / 16;
}

static bool read_log(struct source *source, const char *name, GPtrArray *runs, GError **error)
{
    g_autoptr(Log) log = log_new(name, source->options, error);
    bool binary = looks_binary(source->text);

    if (!log)
        return false;
    for (GString *text = source->text; text->len;) {
        log_feed(log, text->str, text->len);
        g_string_truncate(text, 0);
        if (source->file && !read_chunk(source, error))
            return false;
    }
    if (log_finish(log, runs, error))
        return true;
    if (binary)
        g_prefix_error(error, "is binary data, or was recorded at the wrong baud rate: ");
    return false;
}

static bool read_source(struct source *source, const char *name, GPtrArray *runs,
                        GBytes **stored_report, GError **error)
{
    if (!read_chunk(source, error) || !unpack_dump(source, error) || !decode(source, error) ||
        !refuse_mistakes(source->text, error))
        return false;
    GString *text = source->text;

    if (is_stored_report(text)) {
        if (!read_rest(source, INPUT_MAX_WHOLE_BYTES, "a JSON report", error))
            return false;
        *stored_report = g_string_free_to_bytes(g_steal_pointer(&source->text));
        return true;
    }
    if (sample_table_recognise(text->str, MIN(text->len, CHUNK_BYTES)))
        return read_rest(source, SAMPLE_TABLE_MAX_BYTES, "a sample table", error) &&
               sample_table_read(text->str, text->len, name, runs, error);
    return read_log(source, name, runs, error);
}

bool input_read(FILE *file, const char *name, const struct input_options *options, GPtrArray *runs,
                GBytes **stored_report, GError **error)
{
    struct source source = {file, options, g_string_new(NULL), 0};
    bool read = read_source(&source, name, runs, stored_report, error);

    if (source.text)
        g_string_free(source.text, TRUE);
    return read;
}
