#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static struct file_identity identity_of(const struct stat *status)
{
    return (struct file_identity){
        .exists = true,
        .is_regular = S_ISREG(status->st_mode),
        .is_socket = S_ISSOCK(status->st_mode),
        .is_empty = status->st_size == 0,
        .permissions = (int)(status->st_mode & 0777),
        .time_written = (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec,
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

bool same_file_name(const char *a, const char *b)
{
#ifdef __APPLE__
    return g_ascii_strcasecmp(a, b) == 0;
#else
    return g_str_equal(a, b);
#endif
}

int file_create_temporary(char *path, int permissions)
{
    return g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, permissions);
}

int file_open_to_append(const char *path, bool create)
{
    return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0),
                0666);
}

bool file_make_empty(int descriptor)
{
    return ftruncate(descriptor, 0) == 0;
}

bool file_wait_for_disk(int descriptor)
{
    /* Pipes and terminals have nothing to wait for, and say so in several ways. */
    return fsync(descriptor) == 0 || (errno != EIO && errno != ENOSPC && errno != EDQUOT);
}

const char *describe_write_failure(void)
{
    return g_strerror(errno);
}
