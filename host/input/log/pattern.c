#include "input/log/pattern.h"

#include <stdint.h>
#include <string.h>

#include "base/figure.h"

#define CONTROL_PICTURE "\xe2\x90" /* starts Unicode's symbols for CR, LF and the like */

enum {
    HASH_BITS = 14,
    STRIDE = 8,
    LONGEST_NUMBER = 20,
    LONGEST_NAME = 128,
};

struct entry {
    const struct form *form;
    uint32_t key;
    uint8_t literal; /* the length of the pattern's first word */
    uint8_t next;
};

/* Most of a log starts no pattern, and costs a look-up in `in_a_key` for every two bytes. Entry 0
 * ends a chain. */
struct form_index {
    form_offer *offer;
    bool in_a_key[1 << HASH_BITS]; /* by the hash of its first three bytes, and of its last */
    uint8_t first[1 << HASH_BITS];
    struct entry entries[UINT8_MAX + 1];
};

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static bool read_digits(const char **at, unsigned base, double *value)
{
    const char *start = *at;

    for (*value = 0; base == 16 ? g_ascii_isxdigit(**at) : g_ascii_isdigit(**at); ++*at)
        *value = *value * base + (**at <= '9' ? **at - '0' : g_ascii_xdigit_value(**at));
    return *at > start && *at - start <= LONGEST_NUMBER;
}

static bool read_decimal(const char **at, double *value)
{
    double fraction;

    if (!read_digits(at, 10, value))
        return false;
    if (**at != '.' || !g_ascii_isdigit((*at)[1]))
        return true;
    const char *start = ++*at;
    if (!read_digits(at, 10, &fraction))
        return false;
    *value += fraction / pow(10, (double)(*at - start));
    return true;
}

/* How editors, terminals and pastes spell the end of a line or of a colour. */
static bool is_spelt_ending(const char *at)
{
    static const char *const endings[] = {"[0m", "[m",   "<br",  "</",   "<CR>",         "<LF>",
                                          "<\\", "#015", "#012", "#033", CONTROL_PICTURE};

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_prefix(at, endings[i]))
            return true;
    return g_str_has_prefix(at, "**") && at[2] != '*'; /* three start Zephyr's banner */
}

/* Other text right behind a figure may have cut it short. */
static bool ends_figure(const char *at, char expected)
{
    if (*at == ' ' || *at == '\t')
        return !g_ascii_isdigit(*skip_blanks(at)) || expected == '#';
    if (*at == ',' || *at == ';' || *at == '.')
        return !g_ascii_isdigit(at[1]);
    return !*at || *at == expected || strchr("^\\\"'`|\004", *at) || is_spelt_ending(at);
}

static bool read_figure(const char **at, char expected, double *value)
{
    bool negative = **at == '-';

    *at += negative;
    if (!read_digits(at, 10, value))
        return false;
    *value = negative ? -*value : *value;
    return ends_figure(*at, expected);
}

static bool read_token(const char **at, const char *token, double *value)
{
    switch (*token) {
    case '@':
        return read_digits(at, 10, value);
    case '&':
        return read_digits(at, 16, value);
    case '%':
        return read_decimal(at, value);
    default:
        return read_figure(at, *skip_blanks(token + 1), value);
    }
}

static bool is_token(char character)
{
    return character == '#' || character == '@' || character == '&' || character == '%';
}

bool match_more(struct match *match, const char *pattern)
{
    const char *at = match->rest;
    unsigned count = match->count;
    bool identified = false;

    for (; *pattern; pattern++) {
        double value;

        if (*pattern == ' ') {
            at = skip_blanks(at);
        } else if (is_token(*pattern)) {
            identified |= *pattern == '#';
            if (count == PATTERN_MAX_VALUES || !read_token(&at, pattern, &value))
                break;
            /* No figure starts with 0 and goes on. */
            if (*pattern == '#' && value != 0 && !*at && match->line->end != LINE_WHOLE) {
                match->cut_figure = value;
                value = UNKNOWN;
            }
            match->values[count++] = value;
        } else if (*at == *pattern) {
            at++;
        } else {
            break;
        }
    }
    if (*pattern && !identified)
        return false;
    match->damaged |= *pattern != '\0';
    for (; *pattern && count < PATTERN_MAX_VALUES; pattern++)
        if (is_token(*pattern))
            match->values[count++] = UNKNOWN;
    match->count = count;
    match->rest = at;
    return true;
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '-';
}

const char *match_name_before(const struct match *match, size_t *length)
{
    const char *end = match->start;

    while (end > match->floor && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == ':'))
        end--;
    const char *start = end;
    while (start > match->floor && end - start < LONGEST_NAME && is_name_character(start[-1]))
        start--;
    *length = (size_t)(end - start);
    return start;
}

static uint32_t key_at(const char *text)
{
    uint32_t key;

    memcpy(&key, text, PATTERN_KEY_BYTES);
    return key;
}

static uint32_t hash_of(uint32_t key)
{
    return key * UINT32_C(2654435761) >> (32 - HASH_BITS);
}

static uint32_t hash_of_three(const char *text)
{
    return hash_of(key_at(text) & key_at("\xff\xff\xff"));
}

struct form_index *form_index_new(const struct form *const *tables, size_t count, form_offer *offer)
{
    struct form_index *index = g_new0(struct form_index, 1);
    uint8_t used = 0;

    index->offer = offer;
    for (size_t i = 0; i < count; i++) {
        for (const struct form *form = tables[i]; form->pattern; form++) {
            uint32_t key = key_at(form->pattern);
            uint8_t *link = &index->first[hash_of(key)];

            index->in_a_key[hash_of_three(form->pattern)] = true;
            index->in_a_key[hash_of_three(form->pattern + 1)] = true;
            while (*link)
                link = &index->entries[*link].next;
            g_assert(used < UINT8_MAX);
            *link = ++used;
            index->entries[used] =
                (struct entry){form, key, (uint8_t)strcspn(form->pattern, " @&%#"), 0};
        }
    }
    return index;
}

void form_index_free(struct form_index *index)
{
    g_free(index);
}

/* Returns the end of the match that was taken, or NULL. */
static const char *offer_at(const struct form_index *index, struct log *log,
                            const struct line *line, const char *floor, const char *at)
{
    uint32_t key = key_at(at);
    size_t room = (size_t)(line->text + line->length - at);
    struct match match;

    match.line = line;
    match.floor = floor;
    match.start = at;
    for (uint8_t i = index->first[hash_of(key)]; i; i = index->entries[i].next) {
        const struct entry *entry = &index->entries[i];

        if (entry->key != key || entry->literal > room ||
            memcmp(at, entry->form->pattern, entry->literal) != 0)
            continue;
        match.rest = at + entry->literal;
        match.count = 0;
        match.damaged = false;
        match.cut_figure = 0;
        match.detail = entry->form->detail;
        if (match_more(&match, entry->form->pattern + entry->literal) &&
            index->offer(log, entry->form, &match))
            return match.rest;
    }
    return NULL;
}

/* The first place up to `last` where a pattern may start, or a place past `last`. */
static const char *next_candidate(const struct form_index *index, const char *at, const char *last)
{
    /* Three bytes at every other place show a key that starts there or one byte before. */
    for (; last - at >= STRIDE - 1; at += STRIDE) {
        uint8_t any = 0;

#pragma GCC unroll 8
        for (int i = 1; i < STRIDE; i += 2)
            any |= index->in_a_key[hash_of_three(at + i)];
        for (int i = 0; any && i < STRIDE; i++)
            if (index->first[hash_of(key_at(at + i))])
                return at + i;
    }
    while (at <= last && !index->first[hash_of(key_at(at))])
        at++;
    return at;
}

bool form_index_may_match(const struct form_index *index, const struct line *line)
{
    const char *last = line->text + MAX(line->length, PATTERN_KEY_BYTES) - PATTERN_KEY_BYTES;

    return line->length >= PATTERN_KEY_BYTES && next_candidate(index, line->text, last) <= last;
}

void form_index_scan(const struct form_index *index, struct log *log, const struct line *line,
                     size_t length)
{
    const char *floor = line->text, *at = floor;

    if (length < PATTERN_KEY_BYTES)
        return;
    const char *last = line->text + length - PATTERN_KEY_BYTES;
    while ((at = next_candidate(index, at, last)) <= last) {
        const char *end = offer_at(index, log, line, floor, at);

        floor = end ? end : floor;
        at = end ? end : at + 1;
    }
}
