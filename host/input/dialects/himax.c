/* Himax's samples: the CPU's ticks around one inference. */
#include <string.h>

#include "input/log/reader.h"

enum {
    LONGEST_NAME = 80
};

static bool take_invoke(struct log *log, struct match *match)
{
    const char *name = match->rest;
    const char *end = g_strstr_len(name, LONGEST_NAME, ":[");

    /* "... for uint8toint8 for NAME" and "... for NAME_post_processing" time other steps. */
    if (!end || g_strstr_len(name, end - name, " for ") ||
        g_strstr_len(name, end - name, "processing"))
        return false;
    match->rest = end;
    match_more(match, ":[#]");
    block_close(log, FAMILY_VENDOR);
    struct block *block = block_for(log, FAMILY_VENDOR, "himax", match);
    block->run->title = g_utf8_make_valid(name, end - name);
    block->run->inferences = 1;
    block->run->cpu_cycles = block_cpu_cycles(block, match->values[0]);
    block_close(log, FAMILY_VENDOR);
    return true;
}

const struct form himax_forms[] = {
    {"Tick for Invoke for ", take_invoke, 0},
    {"Tick for invoke of ", take_invoke, 0},
    {0},
};
