/* What JSON's writers and its reader need beyond Jansson. */
#ifndef NPUPROF_BASE_JSON_H
#define NPUPROF_BASE_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "base/counters.h"

#define JSON_SCHEMA_VERSION 1

/* Escaping all but ASCII keeps users' text from acting on a terminal. */
#define JSON_OUTPUT_FLAGS (JSON_ENSURE_ASCII | JSON_ENCODE_ANY)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An integer if the figure is whole, and null if it is UNKNOWN. */
json_t *json_figure(double figure);

/* Null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_text(const char *text);

/* Null if negative. */
json_t *json_index(int index);

/* An array of char *, which may be NULL. */
json_t *json_texts(const GPtrArray *texts);

/* An array of 32-bit numbers, which may be NULL. */
json_t *json_numbers(const GArray *numbers);

/* Null if the depth is 0. */
json_t *json_shape(unsigned height, unsigned width, unsigned depth);

/* {EVENT: n} */
json_t *json_counters(const struct counters *counters);

/* Writes a whole document, indented, and releases it. */
void json_write(FILE *file, json_t *document);

#endif
