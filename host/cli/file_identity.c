#include "cli/file_identity.h"

#include <sys/stat.h>

enum {
    MAX_LINKS = 40,
};

static struct file_identity identity_of(const struct stat *status)
{
    return (struct file_identity){
        .exists = true,
        .is_regular = S_ISREG(status->st_mode),
        .is_socket = S_ISSOCK(status->st_mode),
        .permissions = (int)(status->st_mode & 0777),
        .device = status->st_dev,
        .number = status->st_ino,
    };
}

struct file_identity identity_of_path(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? identity_of(&status) : (struct file_identity){0};
}

struct file_identity identity_of_descriptor(int descriptor)
{
    struct stat status;

    return fstat(descriptor, &status) == 0 ? identity_of(&status) : (struct file_identity){0};
}

bool same_file(struct file_identity a, struct file_identity b)
{
    return a.exists && b.exists && a.device == b.device && a.number == b.number;
}

char *follow_links(const char *path)
{
    char *target = g_strdup(path);

    for (int links = 0; links < MAX_LINKS; links++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        g_autofree char *folder = g_path_get_dirname(target);

        if (!link)
            break;
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return target;
}
