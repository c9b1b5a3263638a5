/* Tells apart the cores that share a console, by a tag such as "[HP]" or "core1:" before each line.
 * Many prefixes look like that, so a tag names a core only once the same line of a report has come
 * behind two tags. */
#include <string.h>

#include "input/log/reader.h"

#define LEVELS " i d w e info inf debug dbg warn warning wrn error err trace notice "

enum {
    LONGEST_PREFIX = 160,
    MOST_CORES = 16,
};

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '-';
}

static bool is_level(const char *word, size_t length)
{
    char padded[sizeof " warning "] = " ";

    if (length + 3 > sizeof padded)
        return false;
    for (size_t i = 0; i < length; i++)
        padded[i + 1] = g_ascii_tolower(word[i]);
    padded[length + 1] = ' ';
    return strstr(LEVELS, padded);
}

static bool is_tag(const char *word, const char *end, char before)
{
    /* A number is a tag in "[1]" and in RTT's "01>", but not at the end of a time. */
    if (g_ascii_isdigit(*word))
        return *end && strchr("]>|", *end) && !strchr(".:,", before) &&
               end - word == (*word == '0' && g_ascii_isdigit(word[1]) ? 2 : 1);
    return g_ascii_isalpha(*word) && *end && strchr("])>|:", *end) &&
           !is_level(word, (size_t)(end - word));
}

/* Writes the tags before `end` as " HP app ". */
static void find_tags(const struct line *line, const char *end, char tags[LONGEST_PREFIX + 3])
{
    end = MIN(end, line->text + MIN(line->length, LONGEST_PREFIX));
    *tags++ = ' ';
    for (const char *at = line->text; at < end; at++) {
        const char *word = at;

        while (at < end && is_word_character(*at))
            at++;
        if (at == word || at == end ||
            !is_tag(word, at, (char)(word > line->text ? word[-1] : ' ')))
            continue;
        tags = (char *)memcpy(tags, word, (size_t)(at - word)) + (at - word);
        *tags++ = ' ';
    }
    *tags = '\0';
}

static struct core *core_named_in(const struct log *log, const char *tags)
{
    for (guint i = 0; i < log->cores->len; i++) {
        struct core *core = log->cores->pdata[i];
        const char *at = core->name ? strstr(tags, core->name) : NULL;

        if (at && at[-1] == ' ' && at[strlen(core->name)] == ' ')
            return core;
    }
    return NULL;
}

void cores_add(struct log *log, const char *name)
{
    struct core *core = g_new0(struct core, 1);

    core->name = name ? g_string_chunk_insert_const(log->strings, name) : NULL;
    core->setting.origin = log->core ? log->core->setting.origin : ORIGIN_UNKNOWN;
    g_ptr_array_add(log->cores, core);
    log->core = core;
}

void cores_select(struct log *log, const struct line *line)
{
    char tags[LONGEST_PREFIX + 3];

    if (log->cores->len == 1)
        return;
    find_tags(line, line->text + line->length, tags);
    log->core = core_named_in(log, tags);
    if (!log->core)
        log->core = log->cores->pdata[0];
}

/* The one place where they differ, or -1. */
static int only_difference(char **a, char **b)
{
    int place = -1, count = 0, i = 0;

    for (; a[i] && b[i]; i++) {
        if (!g_str_equal(a[i], b[i])) {
            place = i;
            count++;
        }
    }
    return count == 1 && !a[i] && !b[i] ? place : -1;
}

static void add_if_sibling(struct log *log, const char *earlier_tags, const char *tags)
{
    g_auto(GStrv) earlier = g_strsplit(earlier_tags, " ", -1);
    g_auto(GStrv) later = g_strsplit(tags, " ", -1);
    int place = only_difference(earlier, later);
    struct core *first = log->cores->pdata[0];

    if (place < 0)
        return;
    if (!first->name)
        first->name = g_string_chunk_insert_const(log->strings, earlier[place]);
    cores_add(log, later[place]);
}

bool cores_offer(struct log *log, const struct form *form, struct match *match)
{
    char tags[LONGEST_PREFIX + 3];

    if (form->take == take_sign)
        return form->take(log, match);
    const char *earlier = g_hash_table_lookup(log->tags_by_form, form);
    find_tags(match->line, match->start, tags);
    bool differ = !earlier || !g_str_equal(earlier, tags);
    if (earlier && differ && log->cores->len < MOST_CORES && !core_named_in(log, tags))
        add_if_sibling(log, earlier, tags);
    if (!form->take(log, match))
        return false;
    if (differ)
        g_hash_table_insert(log->tags_by_form, (void *)form, g_strdup(tags));
    return true;
}
