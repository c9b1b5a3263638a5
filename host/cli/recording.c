#include "cli/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/file_identity.h"

static bool fail_by_errno(const struct recording *recording, GError **error)
{
    return fail(error, "%s: %s", recording->name, g_strerror(errno));
}

static bool open_path(struct recording *recording, GError **error)
{
    int flags = O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC;

    recording->descriptor = open(recording->path, flags | O_CREAT | O_EXCL, 0666);
    recording->created = recording->descriptor >= 0;
    if (!recording->created && errno == EEXIST)
        recording->descriptor = open(recording->path, flags);
    if (recording->descriptor < 0)
        return fail(error, "%s: %s", recording->path, g_strerror(errno));
    recording->name = recording->path;
    return true;
}

bool recording_open(struct recording *recording, int source, GError **error)
{
    bool named = recording->path && !g_str_equal(recording->path, "-");
    struct file_identity in = identity_of_descriptor(source);
    struct stat out;

    if (recording->append && recording->force)
        return fail(error, "give --append or --force, not both");
    if (named && !open_path(recording, error))
        return false;
    if (!named) {
        recording->descriptor = STDOUT_FILENO;
        recording->name = "standard output";
    }
    if (fstat(recording->descriptor, &out) != 0)
        return fail_by_errno(recording, error);
    if (same_file(in, identity_of_descriptor(recording->descriptor)) && !in.is_socket)
        return fail(error, "%s is also what is being recorded", recording->name);
    if (!named || !S_ISREG(out.st_mode) || out.st_size == 0 || recording->append)
        return true;
    recording->must_empty = recording->force;
    return recording->force ||
           fail(error, "%s exists; add to it with --append, or replace it with --force",
                recording->name);
}

bool recording_write(struct recording *recording, const char *bytes, size_t length, GError **error)
{
    if (recording->must_empty && ftruncate(recording->descriptor, 0) != 0)
        return fail_by_errno(recording, error);
    recording->must_empty = false;
    while (length) {
        ssize_t written = write(recording->descriptor, bytes, length);

        if (written < 0 && errno != EINTR)
            return fail_by_errno(recording, error);
        written = MAX(written, 0);
        recording->bytes += (double)written;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

bool recording_commit(struct recording *recording, GError **error)
{
    /* Pipes and terminals have nothing to wait for, and say so in several ways. */
    return fsync(recording->descriptor) == 0 ||
           (errno != EIO && errno != ENOSPC && errno != EDQUOT) || fail_by_errno(recording, error);
}

void recording_clear(struct recording *recording)
{
    if (recording->name && recording->descriptor != STDOUT_FILENO)
        close(recording->descriptor);
    if (recording->created && recording->bytes == 0)
        unlink(recording->path);
}
