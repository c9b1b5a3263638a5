#include "settings/vela_config.h"

#include <string.h>

#include "base/figure.h"
#include "base/file.h"
#include "base/text.h"

#define SECTION_PREFIX "System_Config."
#define MAX_MIB 1
#define MAX_INHERITANCE 32
#define MAX_COUNT 1000000 /* of cycles or transactions */

/* Vela reads the file with Python's configparser, whose dialect differs from GKeyFile's: ';' starts
 * a comment, ':' may stand for '=', and keys have no letter case. */
static char *to_key_file(const char *text, GError **error)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_autoptr(GString) out = g_string_new(NULL);

    for (char **item = lines; *item; item++) {
        char *line = *item;

        line[strcspn(line, ";#")] = '\0';
        g_strstrip(line);
        size_t key_length = strcspn(line, "=:");
        if (*line && *line != '[' && !line[key_length]) {
            set_error(error,
                      "is not a Vela configuration: '%.40s' is neither a [section] nor "
                      "key=value",
                      line);
            return NULL;
        }
        if (*line && *line != '[') {
            line[key_length] = '=';
            for (size_t i = 0; i < key_length; i++)
                line[i] = g_ascii_tolower(line[i]);
        }
        g_string_append_printf(out, "%s\n", line);
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static char *choose_section(GKeyFile *file, const char *name, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    const char *last = NULL, *similar = NULL;
    guint count = 0;

    for (char **group = groups; *group; group++) {
        if (g_ascii_strncasecmp(*group, SECTION_PREFIX, strlen(SECTION_PREFIX)) != 0)
            continue;
        const char *own = *group + strlen(SECTION_PREFIX);

        if (name && g_str_equal(own, name))
            return g_strdup(*group);
        if (name && g_ascii_strcasecmp(own, name) == 0)
            similar = *group;
        g_string_append_printf(names, "%s%s", count++ ? ", " : "", own);
        last = *group;
    }
    if (similar || (!name && count == 1))
        return g_strdup(similar ? similar : last);
    if (!count)
        set_error(error, "has no [" SECTION_PREFIX "NAME] section");
    else if (name)
        set_error(error, "has no system configuration '%s'; it has %s", name, names->str);
    else
        set_error(error, "has several system configurations; pick one with --system-config: %s",
                  names->str);
    return NULL;
}

/* The section, then those that it inherits from. */
static GPtrArray *find_lineage(GKeyFile *file, const char *section, GError **error)
{
    g_autoptr(GPtrArray) lineage = g_ptr_array_new_with_free_func(g_free);

    for (char *next = g_strdup(section); next;
         next = g_key_file_get_value(file, next, "inherit", NULL)) {
        g_ptr_array_add(lineage, next);
        if (!g_key_file_has_group(file, next)) {
            set_error(error, "[%s] inherits from [%s], which is not in the file", section, next);
            return NULL;
        }
        if (lineage->len > MAX_INHERITANCE) {
            set_error(error, "[%s] inherits in a circle, or more than %d deep", section,
                      MAX_INHERITANCE);
            return NULL;
        }
    }
    return g_steal_pointer(&lineage);
}

static char *look_up(GKeyFile *file, const GPtrArray *lineage, const char *key)
{
    char *value = NULL;

    for (guint i = 0; i < lineage->len && !value; i++)
        value = g_key_file_get_value(file, lineage->pdata[i], key, NULL);
    return value;
}

/* Leaves `number` alone if the key is absent. */
static bool read_number(GKeyFile *file, const GPtrArray *lineage, const char *prefix,
                        const char *suffix, bool may_be_0, double *number, GError **error)
{
    g_autofree char *name = g_strconcat(prefix, suffix, NULL);
    g_autofree char *key = g_ascii_strdown(name, -1);
    g_autofree char *value = look_up(file, lineage, key);
    char *end;

    if (!value)
        return true;
    *number = g_ascii_strtod(value, &end);
    if (may_be_0 && (*end || end == value || !(*number >= 0 && *number <= MAX_COUNT)))
        return fail(error, "%s=%.40s: expected a number from 0 to %d", name, value, MAX_COUNT);
    if (!may_be_0 && (*end || !known(*number) || *number <= 0))
        return fail(error, "%s=%.40s: expected a positive number, such as 0.125 or 500e6", name,
                    value);
    return true;
}

static bool read_memory(GKeyFile *file, const GPtrArray *lineage, const char *area,
                        struct vela_memory *memory, GError **error)
{
    memory->kind = g_ascii_strcasecmp(area, "Sram") == 0   ? MEMORY_SRAM
                   : g_ascii_strcasecmp(area, "Dram") == 0 ? MEMORY_DRAM
                                                           : MEMORY_FLASH;
    return read_number(file, lineage, area, "_clock_scale", false, &memory->clock_scale, error) &&
           read_number(file, lineage, area, "_ports_used", false, &memory->ports_used, error) &&
           read_number(file, lineage, area, "_read_latency", true, &memory->read_latency, error) &&
           read_number(file, lineage, area, "_write_latency", true, &memory->write_latency,
                       error) &&
           read_number(file, lineage, area, "_max_reads", true, &memory->max_reads, error) &&
           read_number(file, lineage, area, "_max_writes", true, &memory->max_writes, error);
}

static bool read_system(GKeyFile *file, const GPtrArray *lineage, struct vela_system *system,
                        GError **error)
{
    static const char *const port_keys[] = {"axi0_port", "axi1_port"};

    if (!read_number(file, lineage, "core_clock", "", false, &system->clock_hz, error))
        return false;
    for (size_t port = 0; port < G_N_ELEMENTS(port_keys); port++) {
        g_autofree char *area = look_up(file, lineage, port_keys[port]);
        struct vela_memory *memory = &system->axi[port];

        *memory = (struct vela_memory){
            .ports_used = 1, .read_latency = UNKNOWN, .write_latency = UNKNOWN};
        if (area &&
            !g_regex_match_simple("^(Sram|Dram|O(n|ff)ChipFlash)$", area, G_REGEX_CASELESS, 0))
            return fail(error, "%s=%.40s: expected Sram, Dram, OnChipFlash or OffChipFlash",
                        port_keys[port], area);
        if (area && !read_memory(file, lineage, area, memory, error))
            return false;
    }
    if (system->clock_hz + system->axi[0].clock_scale + system->axi[1].clock_scale == 0)
        return fail(error, "[%s] states no core_clock and no memory's clock_scale",
                    (const char *)lineage->pdata[0]);
    return true;
}

bool vela_config_parse(const char *text, size_t length, const char *name,
                       struct vela_system *system, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) cause = NULL;

    *system = (struct vela_system){0};
    if (length && memchr(text, '\0', length))
        return fail(error, "is not UTF-8 text; save it as UTF-8, which Vela needs too");
    g_autofree char *valid = text_decode_valid(text, length);
    g_autofree char *plain = to_key_file(valid, error);
    if (!plain)
        return false;
    if (!g_key_file_load_from_data(file, plain, strlen(plain), G_KEY_FILE_NONE, &cause))
        return fail(error, "is not a Vela configuration: %.200s", cause->message);

    g_autofree char *section = choose_section(file, name, error);
    g_autoptr(GPtrArray) lineage = section ? find_lineage(file, section, error) : NULL;
    if (!lineage || !read_system(file, lineage, system, error))
        return false;
    system->name = g_intern_string(section + strlen(SECTION_PREFIX));
    return true;
}

bool vela_config_read(const char *path, const char *name, struct vela_system *system,
                      GError **error)
{
    g_autoptr(GBytes) text = file_read(path, MAX_MIB, error);

    if (text && vela_config_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), name,
                                  system, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}
