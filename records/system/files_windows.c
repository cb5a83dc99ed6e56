/* Windows has no calls relative to a folder, so each asks the folder's handle for its path. */
#include "records/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* For the longest path that Windows has. */
enum { PATH_CHARS = 32768, MAX_TRANSFER_BYTES = 1 << 30 };
enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

const char clr_path_separators[] = "/\\";

/* Sets errno from the last error of Windows, unless the call succeeded. */
static bool checked(BOOL succeeded)
{
    static const struct {
        DWORD code;
        int number;
    } errors[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_ACCESS_DENIED, EACCES},
        {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_INSUFFICIENT_BUFFER, ENAMETOOLONG},
        {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
        {ERROR_NO_MORE_FILES, 0},
    };
    if (succeeded)
        return true;
    errno = EIO;
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == GetLastError())
            errno = errors[i].number;
    return false;
}

static HANDLE handle_of(int fd)
{
    return (HANDLE)_get_osfhandle(fd);
}

static bool fits(DWORD length)
{
    if (length + 2 < PATH_CHARS)
        return checked(length > 0);
    errno = ENAMETOOLONG;
    return false;
}

static bool widen(const char *text, wchar_t *out, size_t capacity)
{
    return checked(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out, (int)capacity) > 0);
}

/* The absolute path with the prefix \\?\, which lifts the limit of 260 characters. */
static bool absolute_path(const char *name, wchar_t path[PATH_CHARS])
{
    wchar_t *full = malloc(PATH_CHARS * sizeof *full);
    bool done = full && widen(*name ? name : "?", path, PATH_CHARS) &&
                fits(GetFullPathNameW(path, PATH_CHARS, full, NULL)) &&
                fits((DWORD)wcslen(full) + 8);
    if (done) {
        bool on_drive = full[1] == L':', on_share = !on_drive && !wcschr(L"?.", full[2]);
        wcscpy(path, on_drive ? L"\\\\?\\" : on_share ? L"\\\\?\\UNC" : L"");
        wcscat(path, full + on_share);
    }
    free(full);
    return done;
}

static bool path_in_folder(int folder, const char *name, wchar_t path[PATH_CHARS])
{
    DWORD length = GetFinalPathNameByHandleW(handle_of(folder), path, PATH_CHARS, FILE_NAME_OPENED);
    if (!fits(length))
        return false;
    if (path[length - 1] != L'\\')
        path[length++] = L'\\';
    if (!widen(name, path + length, PATH_CHARS - length))
        return false;
    for (wchar_t *slash = path; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    return true;
}

/* The caller frees it. */
static wchar_t *path_at(int folder, const char *name)
{
    wchar_t *path = malloc(PATH_CHARS * sizeof *path);
    if (path && (folder == CLR_WORKING_FOLDER ? absolute_path(name, path)
                                              : path_in_folder(folder, name, path)))
        return path;
    free(path);
    return NULL;
}

/* NULL on failure. Like a POSIX descriptor, it keeps nobody from renaming or removing the file. */
static HANDLE open_handle(int folder, const char *name, DWORD access, DWORD creation, DWORD flags)
{
    wchar_t *path = path_at(folder, name);
    if (!path)
        return NULL;
    HANDLE handle = CreateFileW(path, access, SHARE_ALL, NULL, creation,
                                FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
    bool opened = checked(handle != INVALID_HANDLE_VALUE);
    free(path);
    return opened ? handle : NULL;
}

/* Files in a cloud folder are reparse points too, but only links and junctions stand for a name. */
static clr_file_type type_of(DWORD attributes, DWORD reparse_tag)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(reparse_tag))
        return CLR_IS_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? CLR_IS_FOLDER : CLR_IS_REGULAR;
}

clr_file_type clr_type_at(int folder, const char *name, bool follow_link)
{
    HANDLE handle = open_handle(folder, name, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                                follow_link ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    if (!handle)
        return CLR_IS_MISSING;
    BY_HANDLE_FILE_INFORMATION info;
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    bool on_disk =
        GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &info);
    if (on_disk && !follow_link && info.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);
    CloseHandle(handle);
    return on_disk ? type_of(info.dwFileAttributes, tag.ReparseTag) : CLR_IS_SPECIAL;
}

static bool has_right_type(int folder, const char *name, clr_open_mode mode)
{
    if (mode == CLR_OPEN_FILE || mode == CLR_OPEN_NEW_FILE)
        return true;
    clr_file_type type = clr_type_at(folder, name, mode == CLR_OPEN_FOLDER);
    if (type == (mode == CLR_OPEN_FILE_NO_LINK ? CLR_IS_REGULAR : CLR_IS_FOLDER))
        return true;
    if (type != CLR_IS_MISSING)
        errno = type == CLR_IS_LINK ? ELOOP : mode == CLR_OPEN_FILE_NO_LINK ? ENXIO : ENOTDIR;
    return false;
}

int clr_open_at(int folder, const char *name, clr_open_mode mode)
{
    if (!has_right_type(folder, name, mode))
        return -1;
    bool is_new = mode == CLR_OPEN_NEW_FILE;
    HANDLE handle = open_handle(folder, name, is_new ? GENERIC_WRITE : GENERIC_READ,
                                is_new ? CREATE_NEW : OPEN_EXISTING, 0);
    int fd = handle ? _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT) : -1;
    if (handle && fd < 0)
        CloseHandle(handle);
    return fd;
}

bool clr_make_folder_at(int folder, const char *name)
{
    wchar_t *path = path_at(folder, name);
    bool done = path && checked(CreateDirectoryW(path, NULL));
    free(path);
    return done;
}

bool clr_rename_at(int folder, const char *from, const char *to)
{
    wchar_t *old_path = path_at(folder, from), *new_path = old_path ? path_at(folder, to) : NULL;
    bool done =
        new_path && checked(MoveFileExW(old_path, new_path,
                                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
    free(old_path);
    free(new_path);
    return done;
}

bool clr_remove_at(int folder, const char *name, bool is_folder)
{
    wchar_t *path = path_at(folder, name);
    bool done = path && checked(is_folder ? RemoveDirectoryW(path) : DeleteFileW(path));
    free(path);
    return done;
}

ssize_t clr_read_some(int fd, void *bytes, size_t size)
{
    return _read(fd, bytes, size < MAX_TRANSFER_BYTES ? (unsigned)size : MAX_TRANSFER_BYTES);
}

ssize_t clr_write_some(int fd, const void *bytes, size_t size)
{
    return _write(fd, bytes, size < MAX_TRANSFER_BYTES ? (unsigned)size : MAX_TRANSFER_BYTES);
}

bool clr_sync(int fd)
{
    return checked(FlushFileBuffers(handle_of(fd)));
}

bool clr_lock_folder(int folder, clr_lock_mode mode)
{
    (void)folder;
    (void)mode;
    errno = ENOLCK;
    return false;
}

char *clr_real_path(const char *path)
{
    wchar_t *wide = path_at(CLR_WORKING_FOLDER, path);
    if (!wide)
        return NULL;
    /* It is shown to people, who know a drive's paths without the prefix. */
    const wchar_t *shown = wcslen(wide) > 5 && wide[5] == L':' ? wide + 4 : wide;
    int size = WideCharToMultiByte(CP_UTF8, 0, shown, -1, NULL, 0, NULL, NULL);
    char *text = checked(size > 0) ? malloc((size_t)size) : NULL;
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, shown, -1, text, size, NULL, NULL);
    free(wide);
    return text;
}

struct clr_folder_reader {
    int folder;
    HANDLE search; /* NULL before the first entry */
    char name[3 * MAX_PATH];
};

clr_folder_reader *clr_folder_reader_open(int folder)
{
    clr_folder_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->folder = folder;
    return reader;
}

static bool find_first(clr_folder_reader *reader, WIN32_FIND_DATAW *entry)
{
    wchar_t *pattern = path_at(reader->folder, "*");
    HANDLE search = pattern ? FindFirstFileW(pattern, entry) : NULL;
    if (pattern && checked(search != INVALID_HANDLE_VALUE))
        reader->search = search;
    free(pattern);
    return reader->search != NULL;
}

const char *clr_folder_reader_next(clr_folder_reader *reader, clr_file_type *type)
{
    WIN32_FIND_DATAW entry;
    if (!(reader->search ? checked(FindNextFileW(reader->search, &entry))
                         : find_first(reader, &entry)))
        return NULL;
    *type = type_of(entry.dwFileAttributes, entry.dwReserved0);
    int size = WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, reader->name,
                                   sizeof reader->name, NULL, NULL);
    return checked(size > 0) ? reader->name : NULL;
}

void clr_folder_reader_close(clr_folder_reader *reader)
{
    if (reader->search)
        FindClose(reader->search);
    _close(reader->folder);
    free(reader);
}
