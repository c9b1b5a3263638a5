#include "model/containers/c_array.h"

#include <string.h>

#include "base/text.h"

enum {
    MAX_WORD = 127,
    MAX_NAMES_SHOWN = 8,
    /* Enough of an array to tell whether it is wanted. */
    SIGNATURE_BYTES = 8,
};

struct scanner {
    const char *start, *at, *end;
};

/* A run of items: an initialiser, or the part of one between two conditional directives. */
struct array {
    unsigned item_bytes;
    GByteArray *bytes;
    const char *fault; /* the first thing in it that is not a plain number, or NULL */
};

enum run_end {
    END_OF_TEXT,
    END_OF_LIST,
    END_AT_CONDITIONAL, /* #if or #endif */
    END_AT_ALTERNATIVE, /* #else or #elif */
};

static char peek(const struct scanner *scanner, size_t ahead)
{
    return (size_t)(scanner->end - scanner->at) > ahead ? scanner->at[ahead] : '\0';
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static void skip_line(struct scanner *scanner)
{
    while (scanner->at < scanner->end && *scanner->at != '\n' && *scanner->at != '\r')
        scanner->at++;
}

static void skip_block_comment(struct scanner *scanner)
{
    for (scanner->at += 2;
         scanner->at < scanner->end && !(*scanner->at == '*' && peek(scanner, 1) == '/');)
        scanner->at++;
    scanner->at += MIN(2, scanner->end - scanner->at);
}

/* Skips white space, comments and line continuations. False at the end of the text. */
static bool skip_space(struct scanner *scanner)
{
    while (scanner->at < scanner->end) {
        char c = *scanner->at;

        if (g_ascii_isspace(c) || c == '\\' || (c & 0x80) || c == '\x1a')
            scanner->at++;
        else if (c == '/' && peek(scanner, 1) == '/')
            skip_line(scanner);
        else if (c == '/' && peek(scanner, 1) == '*')
            skip_block_comment(scanner);
        else
            return true;
    }
    return false;
}

static void read_word(struct scanner *scanner, char word[MAX_WORD + 1])
{
    size_t length = 0;

    for (; is_word_character(peek(scanner, 0)); scanner->at++)
        if (length < MAX_WORD)
            word[length++] = *scanner->at;
    word[length] = '\0';
}

/* Up to `most` digits in that base; returns how many there were. */
static unsigned read_digits(struct scanner *scanner, int base, unsigned most, uint64_t *value)
{
    unsigned count = 0;

    *value = 0;
    for (int digit;
         count < most && (digit = g_ascii_xdigit_value(peek(scanner, 0))) >= 0 && digit < base;
         count++) {
        *value = *value * base + digit;
        scanner->at++;
    }
    return count;
}

/* One character of a string or character literal. */
static uint8_t read_character(struct scanner *scanner)
{
    static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
    char c = *scanner->at++;
    uint64_t value;

    if (c != '\\' || scanner->at == scanner->end)
        return c;
    if (read_digits(scanner, 8, 3, &value))
        return value;
    c = *scanner->at++;
    if (c == 'x' && read_digits(scanner, 16, 2, &value))
        return value;
    const char *letter = c ? strchr(letters, c) : NULL;
    return letter ? codes[letter - letters] : c;
}

static void read_literal(struct scanner *scanner, GByteArray *bytes)
{
    char quote = *scanner->at++;

    while (scanner->at < scanner->end && *scanner->at != quote && *scanner->at != '\n') {
        if (*scanner->at == '\\' && (peek(scanner, 1) == '\n' || peek(scanner, 1) == '\r')) {
            scanner->at += peek(scanner, 1) == '\r' && peek(scanner, 2) == '\n' ? 3 : 2;
        } else {
            uint8_t byte = read_character(scanner);

            g_byte_array_append(bytes, &byte, 1);
        }
    }
    scanner->at += scanner->at < scanner->end;
}

static void note_fault(struct array *array, const char *where)
{
    array->fault = array->fault ? array->fault : where;
}

static void read_number(struct scanner *scanner, bool negative, struct array *array)
{
    const char *start = scanner->at;
    char prefix = *start == '0' ? g_ascii_tolower(peek(scanner, 1)) : '\0';
    int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : *start == '0' ? 8 : 10;
    uint64_t value;
    uint8_t item[8];

    scanner->at += base == 16 || base == 2 ? 2 : 0;
    unsigned digits = read_digits(scanner, base, 64, &value);
    while (g_ascii_tolower(peek(scanner, 0)) == 'u' || g_ascii_tolower(peek(scanner, 0)) == 'l')
        scanner->at++;
    if (!digits || is_word_character(peek(scanner, 0)) || peek(scanner, 0) == '.' ||
        (array->item_bytes < 8 && value >> 8 * array->item_bytes))
        note_fault(array, start);
    value = negative ? -value : value;
    for (unsigned i = 0; i < array->item_bytes; i++)
        item[i] = value >> 8 * i;
    g_byte_array_append(array->bytes, item, array->item_bytes);
}

/* Moves past the # and the word after it. */
static void read_directive_name(struct scanner *scanner, char name[MAX_WORD + 1])
{
    do
        scanner->at++;
    while (peek(scanner, 0) == ' ' || peek(scanner, 0) == '\t');
    read_word(scanner, name);
}

/* Moves to the end of a preprocessor line, which comments and backslashes may prolong. */
static void skip_directive(struct scanner *scanner)
{
    bool quoted = false;

    for (char c; (c = peek(scanner, 0)) && c != '\n' && c != '\r';) {
        if (!quoted && c == '/' && peek(scanner, 1) == '*') {
            skip_block_comment(scanner);
        } else if (!quoted && c == '/' && peek(scanner, 1) == '/') {
            skip_line(scanner);
        } else if (c == '\\' && peek(scanner, 1)) {
            scanner->at += peek(scanner, 1) == '\r' && peek(scanner, 2) == '\n' ? 3 : 2;
        } else {
            quoted ^= c == '"';
            scanner->at++;
        }
    }
}

/* Reads a run's items, until there are `enough` bytes. Words are taken for casts, unless an item
 * has nothing else. */
static enum run_end read_run(struct scanner *scanner, struct array *array, size_t enough)
{
    const char *word = NULL;
    bool negative = false, has_value = false;

    g_byte_array_set_size(array->bytes, 0);
    array->fault = NULL;
    while (array->bytes->len < enough && skip_space(scanner)) {
        const char *start = scanner->at;
        char c = *start, name[MAX_WORD + 1];

        if (g_ascii_isdigit(c) || c == '\'' || c == '"') {
            if (has_value && c != '"')
                note_fault(array, start);
            if (g_ascii_isdigit(c))
                read_number(scanner, negative, array);
            else
                read_literal(scanner, array->bytes);
            has_value = true;
        } else if (is_word_character(c)) {
            word = start;
            read_word(scanner, name);
        } else if (c == ',' || c == '}' || c == ';') {
            if (!has_value && (word || c == ','))
                note_fault(array, word ? word : start);
            word = NULL;
            negative = has_value = false;
            scanner->at++;
            if (c != ',')
                return END_OF_LIST;
        } else if (c == '#') {
            read_directive_name(scanner, name);
            skip_directive(scanner);
            if (g_str_has_prefix(name, "el"))
                return END_AT_ALTERNATIVE;
            if (g_str_has_prefix(name, "if") || strcmp(name, "endif") == 0)
                return END_AT_CONDITIONAL;
            if (strcmp(name, "include") == 0 || strcmp(name, "embed") == 0)
                note_fault(array, start);
        } else {
            negative ^= c == '-';
            if (!c || !strchr("-+(){<>:", c))
                note_fault(array, start);
            scanner->at++;
        }
    }
    return END_OF_TEXT;
}

/* Of `#define NAME {`, notes the name and stops at the brace. Any other directive is skipped. */
static void pass_directive(struct scanner *scanner, char name[MAX_WORD + 1])
{
    char word[MAX_WORD + 1];

    read_directive_name(scanner, word);
    struct scanner ahead = *scanner;

    skip_directive(scanner);
    if (strcmp(word, "define") != 0 || !skip_space(&ahead))
        return;
    read_word(&ahead, word);
    if (skip_space(&ahead) && *ahead.at == '{' && ahead.at < scanner->at) {
        g_strlcpy(name, word, MAX_WORD + 1);
        *scanner = ahead;
    }
}

/* Moves to the start of the next initialiser, noting the name declared before it. A file that
 * starts with a number is a bare list, made to be included between braces. */
static bool next_initialiser(struct scanner *scanner, char name[MAX_WORD + 1], GByteArray *scratch)
{
    bool first = scanner->at == scanner->start, name_is_final = false;
    char word[MAX_WORD + 1], previous = '\0';

    name[0] = '\0';
    while (skip_space(scanner)) {
        char c = *scanner->at;

        if ((first && g_ascii_isdigit(c)) || (previous == '=' && c == '"'))
            return true;
        if (c == '#') {
            pass_directive(scanner, name);
            continue;
        }
        if (is_word_character(c)) {
            read_word(scanner, word);
            if (!name_is_final && !g_ascii_isdigit(c))
                g_strlcpy(name, word, MAX_WORD + 1);
        } else if (c == '"') {
            read_literal(scanner, scratch);
        } else {
            scanner->at++;
            /* Two brackets open an attribute. */
            name_is_final |= c == '[' && previous != '[' && peek(scanner, 0) != '[';
            if (c == '{' && skip_space(scanner) &&
                (name_is_final || previous == '=' || g_ascii_isdigit(*scanner->at)))
                return true;
            name_is_final &= c != ';' && c != '{' && c != '}';
        }
        first = false;
        previous = c;
    }
    return false;
}

struct array_search {
    struct scanner scanner;
    const char *choice;
    bool (*wanted)(const uint8_t *data, size_t size);
    char name[MAX_WORD + 1]; /* of the initialiser at hand */
    struct array array;
    GString *found; /* the first few wanted arrays, in words */
    unsigned count;
    GBytes *chosen;
    bool differ;
    const char *counted; /* lines are known up to here */
    unsigned line;
};

/* Positions must be asked for in order. */
static unsigned line_of(struct array_search *search, const char *position)
{
    for (const char *at = search->counted; at < position; at++)
        search->line += *at == '\n' || (*at == '\r' && (at + 1 == position || at[1] != '\n'));
    search->counted = position;
    return search->line;
}

/* Macros and typedefs hide an array's type, so its items are as wide as makes it a wanted one. */
static bool starts_as_wanted(struct array_search *search)
{
    struct array *array = &search->array;

    for (array->item_bytes = 1; array->item_bytes <= 8; array->item_bytes *= 2) {
        struct scanner ahead = search->scanner;

        read_run(&ahead, array, SIGNATURE_BYTES);
        if (!array->fault &&
            search->wanted(array->bytes->data, MIN(array->bytes->len, SIGNATURE_BYTES)))
            return true;
    }
    array->item_bytes = 1;
    return false;
}

/* Counts a wanted array, and returns whether it is the one asked for. */
static bool note_found(struct array_search *search, const char *start)
{
    char line[16];

    g_snprintf(line, sizeof line, "%u", line_of(search, start));
    if (search->count++ < MAX_NAMES_SHOWN)
        g_string_append_printf(search->found, "%s%s from line %s", search->found->len ? ", " : "",
                               search->name, line);
    return !search->choice || strcmp(search->choice, search->name) == 0 ||
           strcmp(search->choice, line) == 0;
}

static bool take_run(struct array_search *search, enum run_end end, GError **error)
{
    const struct array *array = &search->array;

    if (array->fault)
        return fail(error,
                    "line %u: array '%s' holds something other than plain numbers of its type",
                    line_of(search, array->fault), search->name);
    if (end == END_OF_TEXT && search->name[0])
        return fail(error, "the file is truncated: array '%s' has no end", search->name);
    g_autoptr(GBytes) copy = g_bytes_new(array->bytes->data, array->bytes->len);

    search->differ |= search->chosen && !g_bytes_equal(search->chosen, copy);
    search->chosen = search->chosen ? search->chosen : g_steal_pointer(&copy);
    return true;
}

/* Each branch of an #if between the braces may hold a whole array, but not a part of one. */
static bool read_initialiser(struct array_search *search, GError **error)
{
    bool open = false; /* further items would belong to an array that was taken */
    bool in_branch = false;
    enum run_end end = END_AT_CONDITIONAL;

    for (unsigned run = 0; end >= END_AT_CONDITIONAL; run++) {
        skip_space(&search->scanner);
        const char *start = search->scanner.at;
        bool is_wanted = starts_as_wanted(search);

        end = read_run(&search->scanner, &search->array, SIZE_MAX);
        if (is_wanted) {
            open = note_found(search, start);
            in_branch = run > 0;
            if (open && !take_run(search, end, error))
                return false;
        } else if (open && search->array.bytes->len) {
            return fail(error,
                        "line %u: array '%s' goes on after an #if or #endif; run the preprocessor "
                        "(cc -E) to put it together",
                        line_of(search, start), search->name);
        }
        open &= !(in_branch && end == END_AT_ALTERNATIVE);
    }
    return true;
}

static bool search_all(struct array_search *search, GError **error)
{
    while (next_initialiser(&search->scanner, search->name, search->array.bytes))
        if (!read_initialiser(search, error))
            return false;
    if (search->differ)
        return fail(error, "the file holds %u models (%s); choose one as %sFILE:LINE",
                    search->count, search->found->str, search->choice ? "" : "FILE:ARRAY or ");
    if (!search->chosen && search->count)
        return fail(error, "no model here is called '%s'; the file holds %s", search->choice,
                    search->found->str);
    return true;
}

bool c_array_find(const char *text, size_t length, const char *choice,
                  bool (*wanted)(const uint8_t *data, size_t size), GBytes **found, GError **error)
{
    g_autoptr(GBytes) decoded = text_decode(text, length);

    text = g_bytes_get_data(decoded, &length);
    if (!text || memchr(text, '\0', MIN(length, 4096)))
        return true;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    struct array_search search = {.scanner = {text, text, text + length},
                                  .choice = choice,
                                  .wanted = wanted,
                                  .array.bytes = bytes,
                                  .found = names,
                                  .counted = text,
                                  .line = 1};
    bool searched = search_all(&search, error);

    if (!searched)
        g_clear_pointer(&search.chosen, g_bytes_unref);
    *found = search.chosen;
    return searched;
}
