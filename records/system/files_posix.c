#include "records/system/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char clr_path_separators[] = "/";

static int base(int folder)
{
    return folder == CLR_WORKING_FOLDER ? AT_FDCWD : folder;
}

int clr_open_at(int folder, const char *name, clr_open_mode mode)
{
    static const int flags[] = {
        [CLR_OPEN_FOLDER] = O_RDONLY | O_DIRECTORY,
        [CLR_OPEN_FOLDER_NO_LINK] = O_RDONLY | O_DIRECTORY | O_NOFOLLOW,
        [CLR_OPEN_FILE] = O_RDONLY,
        [CLR_OPEN_FILE_NO_LINK] = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
        [CLR_OPEN_NEW_FILE] = O_WRONLY | O_CREAT | O_EXCL,
    };
    return openat(base(folder), name, flags[mode] | O_CLOEXEC, 0666);
}

clr_file_type clr_type_at(int folder, const char *name, bool follow_link)
{
    struct stat info;
    if (fstatat(base(folder), name, &info, follow_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return CLR_IS_MISSING;
    return S_ISREG(info.st_mode)   ? CLR_IS_REGULAR
           : S_ISDIR(info.st_mode) ? CLR_IS_FOLDER
           : S_ISLNK(info.st_mode) ? CLR_IS_LINK
                                   : CLR_IS_SPECIAL;
}

bool clr_make_folder_at(int folder, const char *name)
{
    return mkdirat(base(folder), name, 0777) == 0;
}

bool clr_rename_at(int folder, const char *from, const char *to)
{
    return renameat(base(folder), from, base(folder), to) == 0;
}

bool clr_remove_at(int folder, const char *name, bool is_folder)
{
    return unlinkat(base(folder), name, is_folder ? AT_REMOVEDIR : 0) == 0;
}

ssize_t clr_read_some(int fd, void *bytes, size_t size)
{
    return read(fd, bytes, size);
}

ssize_t clr_write_some(int fd, const void *bytes, size_t size)
{
    return write(fd, bytes, size);
}

bool clr_sync(int fd)
{
    return fsync(fd) == 0;
}

bool clr_lock_folder(int folder, clr_lock_mode mode)
{
    static const int operations[] = {
        [CLR_LOCK_SHARED] = LOCK_SH,
        [CLR_LOCK_EXCLUSIVE] = LOCK_EX,
        [CLR_LOCK_EXCLUSIVE_NOW] = LOCK_EX | LOCK_NB,
        [CLR_LOCK_RELEASE] = LOCK_UN,
    };
    while (flock(folder, operations[mode]) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

char *clr_real_path(const char *path)
{
    return realpath(path, NULL);
}

clr_folder_reader *clr_folder_reader_open(int folder)
{
    return (clr_folder_reader *)fdopendir(folder);
}

const char *clr_folder_reader_next(clr_folder_reader *reader, clr_file_type *type)
{
    DIR *entries = (DIR *)reader;
    errno = 0;
    const struct dirent *entry = readdir(entries);
    if (!entry)
        return NULL;
    *type = entry->d_type == DT_REG   ? CLR_IS_REGULAR
            : entry->d_type == DT_DIR ? CLR_IS_FOLDER
                                      : clr_type_at(dirfd(entries), entry->d_name, false);
    return entry->d_name;
}

void clr_folder_reader_close(clr_folder_reader *reader)
{
    closedir((DIR *)reader);
}
