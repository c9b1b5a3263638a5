/* GLib insists on gettext, which MinGW lacks. npuprof has no translations, so nothing is lost. */
#ifndef NPUPROF_LIBINTL_H
#define NPUPROF_LIBINTL_H

#define LC_MESSAGES 1729 /* no category of Windows */

#define gettext(text) ((char *)(text))
#define dgettext(domain, text) ((char *)(text))
#define dcgettext(domain, text, category) ((char *)(text))
#define ngettext(one, many, count) ((char *)((count) == 1 ? (one) : (many)))
#define dngettext(domain, one, many, count) ngettext(one, many, count)
#define textdomain(domain) ((char *)"messages")
#define bindtextdomain(domain, folder) ((char *)(folder))
#define bind_textdomain_codeset(domain, codeset) ((char *)(codeset))

#endif
