/* Users' text on its way in from a file, and out to a terminal. */
#ifndef NPUPROF_BASE_TEXT_H
#define NPUPROF_BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Whether it starts with the byte-order mark of UTF-16. */
bool text_is_utf16(const char *bytes, size_t length);

/* The text without its byte-order mark: converted if that says UTF-16, and otherwise as it is, in
 * the caller's memory. What cannot be converted becomes U+FFFD. */
GBytes *text_decode(const char *bytes, size_t length);

/* The same as a string of valid UTF-8, which the caller frees. */
char *text_decode_valid(const char *bytes, size_t length);

/* A copy that is valid UTF-8, with control and direction characters spelt out as \x1b or \u202e.
 * The caller frees it. */
char *text_printable(const char *text);

#endif
