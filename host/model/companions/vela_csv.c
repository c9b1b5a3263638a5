#include "model/companions/vela_csv.h"

#include "base/figure.h"
#include "base/file.h"
#include "model/limits.h"

struct csv_table *vela_csv_open(const char *path, const char *header_name, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, MAX_CSV_MIB, error);

    return bytes ? csv_table_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                   header_name, error)
                 : NULL;
}

bool vela_totals_agree(double a, double b)
{
    return fabs(a - b) <= 1 + 0.001 * b;
}
