#include "input/log/pattern.h"

#include <string.h>

#include "base/figure.h"

#define CONTROL_PICTURE "\xe2\x90" /* starts Unicode's symbols for CR, LF and the like */

enum {
    LONGEST_NUMBER = 20,
    LONGEST_NAME = 128,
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
