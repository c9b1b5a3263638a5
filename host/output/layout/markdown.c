#include "output/layout/markdown.h"

#include <string.h>

#include "base/text.h"

static bool needs_backslash(const char *text, const char *at)
{
    switch (*at) {
    case '_':
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    case ':':
        return at[1] == '/';
    case '.':
    case ')':
        return (at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0) ||
               (at[1] == ' ' && at == text + strspn(text, "0123456789"));
    case '-':
    case '+':
    case '=':
        return at == text && at[1] && !g_ascii_isdigit(at[1]);
    default:
        return strchr("\\`*[]|~$#", *at);
    }
}

void markdown_put(FILE *file, enum style style, const char *text)
{
    g_autofree char *printable = g_strstrip(text_printable(text));
    bool bold =
        *printable && (style == STYLE_STRONG || style == STYLE_BAD || style == STYLE_WARNING);

    fputs(bold ? "**" : "", file);
    for (const char *at = printable; *at; at++) {
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", file);
        else
            fprintf(file, "%s%c", needs_backslash(printable, at) ? "\\" : "", *at);
        /* GitHub looks for @name and #12 after rendering, where only a comment still parts them. */
        if (strchr("@#", *at) && g_ascii_isalnum(at[1]))
            fputs("<!-- -->", file);
    }
    fputs(bold ? "**" : "", file);
}
