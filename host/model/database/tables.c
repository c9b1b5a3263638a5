#include "model/database/tables.h"

#include <expat.h>
#include <string.h>

#include "base/figure.h"
#include "base/text.h"
#include "model/limits.h"

enum {
    MAX_COLUMNS = 1024,
    MAX_PROLOGUE_BYTES = 256,
};

static const char *const table_names[TABLE_COUNT] = {
    "source", "optimised", "queue", "perf", "group", "perf_debug", "perf_debug_main"};

struct xml_reader {
    XML_Parser parser;
    struct db_tables *tables;
    GString *text; /* of the table being read, or NULL */
    unsigned depth;
    bool foreign;
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return NULL;
}

/* Vela on Windows writes backslashes. */
static char *path_attribute(const char **attributes, const char *name)
{
    char *path = g_strdup(attribute(attributes, name));

    return path ? g_strdelimit(path, "\\", '/') : NULL;
}

static void give_up(struct xml_reader *reader)
{
    reader->foreign = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct xml_reader *reader = context;
    struct db_tables *tables = reader->tables;

    if (++reader->depth > MAX_XML_DEPTH || (reader->depth == 1 && strcmp(name, "debug") != 0)) {
        give_up(reader);
    } else if (reader->depth == 1) {
        tables->source_path = path_attribute(attributes, "source");
        tables->compiled_path = path_attribute(attributes, "optimised");
    } else if (strcmp(name, "table") == 0) {
        for (int id = 0; id < TABLE_COUNT; id++)
            if (g_strcmp0(attribute(attributes, "name"), table_names[id]) == 0 &&
                !tables->items[id].text)
                reader->text = tables->items[id].text = g_string_new(NULL);
    }
}

static void on_end(void *context, const char *name G_GNUC_UNUSED)
{
    struct xml_reader *reader = context;

    reader->depth--;
    reader->text = NULL;
}

static void on_text(void *context, const char *text, int length)
{
    struct xml_reader *reader = context;

    if (reader->text)
        g_string_append_len(reader->text, text, length);
}

/* Vela writes none, and entities could multiply the text. */
static void on_doctype(void *context, const char *name G_GNUC_UNUSED,
                       const char *system_id G_GNUC_UNUSED, const char *public_id G_GNUC_UNUSED,
                       int has_subset G_GNUC_UNUSED)
{
    give_up(context);
}

/* Regor does not escape its output path, so a folder called R&D would break the XML. The legacy
 * core, which adds a second attribute, does. Takes over `xml`. */
static char *with_path_escaped(char *xml)
{
    static const char opening[] = "<debug source=\"";
    char *start = g_strstr_len(xml, MAX_PROLOGUE_BYTES, opening);

    if (!start)
        return xml;
    start += strlen(opening);
    const char *end = g_strstr_len(start, (gssize)strcspn(start, "\n"), "\">");

    if (!end || g_strstr_len(start, end - start, "\" optimised=\""))
        return xml;
    g_autofree char *path = g_markup_escape_text(start, end - start);

    *start = '\0';
    char *escaped = g_strconcat(xml, path, end, NULL);

    g_free(xml);
    return escaped;
}

/* Regor copies tensor names in byte for byte, control characters too, which XML forbids. */
static char *made_legal(const char *xml, size_t length)
{
    char *copy = text_decode_valid(xml, length);

    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' && !g_ascii_isspace(*at))
            *at = '?';
    return with_path_escaped(copy);
}

static bool read_xml(struct db_tables *tables, const char *xml, size_t length, GError **error)
{
    g_autofree char *legal = made_legal(xml, length);
    XML_Parser parser = XML_ParserCreate("UTF-8");
    struct xml_reader reader = {.parser = parser, .tables = tables};
    const char *text = legal + strspn(legal, " \t\r\n");

    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    bool parsed = XML_Parse(parser, text, (int)strlen(text), XML_TRUE) == XML_STATUS_OK;

    if (!parsed && (reader.foreign || !(reader.depth || tables->items[TABLE_SOURCE].text)))
        set_error(error, "this is not a debug database; Vela writes one, NAME_debug.xml, with "
                         "--enable-debug-db");
    else if (!parsed)
        set_error(error, "the debug database is truncated or damaged: %s at line %lu",
                  XML_ErrorString(XML_GetErrorCode(parser)),
                  (unsigned long)XML_GetCurrentLineNumber(parser));
    XML_ParserFree(parser);
    return parsed;
}

static void add_cell(struct db_table *table, char *start, char *end)
{
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    *end = '\0';
    g_ptr_array_add(table->cells, start);
}

/* The end of the row at `start`: the first line end with enough commas before it. */
static char *row_end(char *start, guint columns, guint *commas)
{
    char *at = start;

    for (*commas = 0; *at && (*at != '\n' || *commas + 1 < columns); at++)
        *commas += *at == ',';
    return at;
}

/* Regor does not escape quotes, so no CSV parser can read its tables. But only `name` is free
 * text, so every comma beyond the header's count is part of it. */
static void split_row(struct db_table *table, char *start, char *end, guint surplus,
                      int name_column)
{
    for (guint column = 0; column + 1 < table->columns; column++) {
        char *comma = strchr(start, ',');

        for (; (int)column == name_column && surplus; surplus--)
            comma = strchr(comma + 1, ',');
        add_cell(table, start, comma);
        start = comma + 1;
    }
    add_cell(table, start, end);
}

static bool split_table(struct db_table *table, const char *name, GError **error)
{
    int name_column = -1;
    guint commas;

    table->cells = g_ptr_array_new();
    for (char *at = table->text->str; *(at += strspn(at, " \t\n"));) {
        bool is_header = !table->columns;
        char *end = row_end(at, table->columns, &commas);
        char *next = end + (*end != '\0');

        table->columns = is_header ? commas + 1 : table->columns;
        if (table->columns > MAX_COLUMNS || commas + 1 < table->columns ||
            (commas >= table->columns && name_column < 0))
            return fail(
                error,
                "the debug database is damaged: row %u of table '%s' does not fit its header",
                table->rows + 1, name);
        if (!within_limit(table->rows + 1, MAX_OPERATIONS, "rows in a table", error))
            return false;
        while (end > at && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        split_row(table, at, end, commas + 1 - table->columns, name_column);
        if (is_header)
            name_column = db_column(table, "name");
        table->rows += !is_header;
        at = next;
    }
    return true;
}

bool db_tables_parse(struct db_tables *tables, const char *xml, size_t length, GError **error)
{
    if (!read_xml(tables, xml, length, error))
        return false;
    for (int id = 0; id < TABLE_COUNT; id++) {
        if (!tables->items[id].text && id <= TABLE_QUEUE)
            return fail(error, "the debug database has no '%s' table", table_names[id]);
        if (tables->items[id].text && !split_table(&tables->items[id], table_names[id], error))
            return false;
    }
    return true;
}

void db_tables_clear(struct db_tables *tables)
{
    for (int id = 0; id < TABLE_COUNT; id++) {
        if (tables->items[id].text)
            g_string_free(tables->items[id].text, TRUE);
        g_clear_pointer(&tables->items[id].cells, g_ptr_array_unref);
    }
    g_free(tables->source_path);
    g_free(tables->compiled_path);
}

int db_column(const struct db_table *table, const char *name)
{
    for (guint column = 0; column < table->columns; column++)
        if (strcmp(table->cells->pdata[column], name) == 0)
            return (int)column;
    return -1;
}

const char *db_cell(const struct db_table *table, guint row, int column)
{
    return column < 0 ? "" : table->cells->pdata[(row + 1) * table->columns + column];
}

double db_number(const struct db_table *table, guint row, int column)
{
    const char *cell = db_cell(table, row, column);
    char *end;
    double value = g_ascii_strtod(cell, &end);

    return end == cell || *end ? UNKNOWN : value;
}
