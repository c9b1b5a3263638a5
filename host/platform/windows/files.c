#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define DEVICE_PREFIX L"\\\\.\\"

enum {
    LONGEST_PATH = 32768,
};

static HANDLE open_existing(const wchar_t *path, DWORD access)
{
    /* The flag lets it be a folder. */
    return CreateFileW(path, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS,
                       NULL);
}

static guint64 number_from_name(const wchar_t *name)
{
    guint64 number = 0;

    for (; *name; name++)
        number = number * 1000003 + g_unichar_toupper(*name);
    return number;
}

static double seconds_since_1970(FILETIME time)
{
    const gint64 ticks_per_second = 10000000, seconds_from_1601 = 11644473600;
    gint64 ticks = (gint64)time.dwHighDateTime << 32 | time.dwLowDateTime;

    return (double)(ticks - seconds_from_1601 * ticks_per_second) / (double)ticks_per_second;
}

static struct file_identity identity_of(HANDLE handle)
{
    BY_HANDLE_FILE_INFORMATION file;

    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &file))
        return (struct file_identity){.exists = handle != INVALID_HANDLE_VALUE,
                                      .number = (guintptr)handle};
    guint64 number = (guint64)file.nFileIndexHigh << 32 | file.nFileIndexLow;
    if (number == 0) { /* some shared folders number no file */
        g_autofree wchar_t *name = g_new0(wchar_t, LONGEST_PATH);

        GetFinalPathNameByHandleW(handle, name, LONGEST_PATH, VOLUME_NAME_NT);
        number = number_from_name(name);
    }
    return (struct file_identity){
        .exists = true,
        .is_regular = !(file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
        .is_empty = file.nFileSizeHigh == 0 && file.nFileSizeLow == 0,
        .permissions = 0666, /* a new file takes its folder's rights */
        .time_written = seconds_since_1970(file.ftLastWriteTime),
        .device = file.dwVolumeSerialNumber,
        .number = number,
    };
}

struct file_identity identity_of_path(const char *path)
{
    g_autofree wchar_t *wide = g_utf8_to_utf16(path, -1, NULL, NULL, NULL);
    wchar_t full[MAX_PATH] = L"";

    if (!wide)
        return (struct file_identity){0};
    /* NUL, COM3 or a named pipe, which merely opening can disturb. */
    GetFullPathNameW(wide, MAX_PATH, full, NULL);
    if (wcsncmp(full, DEVICE_PREFIX, wcslen(DEVICE_PREFIX)) == 0 && !wcschr(full, L':'))
        return (struct file_identity){.exists = true, .number = number_from_name(full)};

    HANDLE handle = open_existing(wide, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return (struct file_identity){0};
    struct file_identity identity = identity_of(handle);
    CloseHandle(handle);
    return identity;
}

struct file_identity identity_of_descriptor(int descriptor)
{
    return identity_of((HANDLE)_get_osfhandle(descriptor));
}

bool same_file_name(const char *a, const char *b)
{
    g_autofree char *folded_a = g_utf8_casefold(a, -1), *folded_b = g_utf8_casefold(b, -1);

    return g_str_equal(folded_a, folded_b);
}

int file_create_temporary(char *path, int permissions)
{
    int descriptor = g_mkstemp_full(path, O_WRONLY, permissions);

    if (descriptor < 0)
        return -1;
    /* While the C runtime has a file open, nothing can remove it. */
    close(descriptor);
    g_autofree wchar_t *wide = g_utf8_to_utf16(path, -1, NULL, NULL, NULL);
    HANDLE handle = open_existing(wide, GENERIC_WRITE);
    errno = EACCES;
    return handle == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)handle, O_NOINHERIT);
}

int file_open_to_append(const char *path, bool create)
{
    return g_open(path, O_WRONLY | O_APPEND | O_NOINHERIT | (create ? O_CREAT | O_EXCL : 0), 0666);
}

bool file_make_empty(int descriptor)
{
    return _chsize(descriptor, 0) == 0;
}

bool file_wait_for_disk(int descriptor)
{
    HANDLE handle = (HANDLE)_get_osfhandle(descriptor);

    if (GetFileType(handle) != FILE_TYPE_DISK || FlushFileBuffers(handle))
        return true;
    DWORD cause = GetLastError();
    errno = cause == ERROR_DISK_FULL ? ENOSPC : EIO;
    /* Some file systems cannot be waited for, and neither can a handle that may only append. */
    return cause == ERROR_INVALID_FUNCTION || cause == ERROR_ACCESS_DENIED;
}

const char *describe_write_failure(void)
{
    unsigned long cause = _doserrno;
    bool reader_gone =
        cause == ERROR_NO_DATA || cause == ERROR_BROKEN_PIPE || cause == ERROR_PIPE_NOT_CONNECTED;

    return g_strerror(errno == EINVAL && reader_gone ? EPIPE : errno);
}
