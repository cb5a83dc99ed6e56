/*
 * The few file operations that differ between POSIX and Windows, for records/base/file.c and the
 * store. A name is UTF-8, and relative to the descriptor of an open folder. A failure returns -1,
 * false or NULL, and sets errno as POSIX would. Descriptors are closed with `close`.
 */
#ifndef CLR_RECORDS_SYSTEM_FILES_H
#define CLR_RECORDS_SYSTEM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* In place of a folder's descriptor: the name is then any path. */
enum { CLR_WORKING_FOLDER = -100 };

/* The characters that end a folder's name in a path. */
extern const char clr_path_separators[];

typedef enum clr_open_mode {
    CLR_OPEN_FOLDER,
    CLR_OPEN_FOLDER_NO_LINK,
    CLR_OPEN_FILE,
    CLR_OPEN_FILE_NO_LINK, /* nor does it wait, as opening a FIFO would */
    CLR_OPEN_NEW_FILE      /* for writing; it must not exist */
} clr_open_mode;

typedef enum clr_file_type {
    CLR_IS_MISSING,
    CLR_IS_REGULAR,
    CLR_IS_FOLDER,
    CLR_IS_LINK,
    CLR_IS_SPECIAL
} clr_file_type;

typedef enum clr_lock_mode {
    CLR_LOCK_SHARED,
    CLR_LOCK_EXCLUSIVE,
    CLR_LOCK_EXCLUSIVE_NOW, /* fails with EWOULDBLOCK and does not wait */
    CLR_LOCK_RELEASE
} clr_lock_mode;

int clr_open_at(int folder, const char *name, clr_open_mode mode);
clr_file_type clr_type_at(int folder, const char *name, bool follow_link);
bool clr_make_folder_at(int folder, const char *name);
/* Replaces `to` in one step. */
bool clr_rename_at(int folder, const char *from, const char *to);
bool clr_remove_at(int folder, const char *name, bool is_folder);

/* As `read` and `write`. */
ssize_t clr_read_some(int fd, void *bytes, size_t size);
ssize_t clr_write_some(int fd, const void *bytes, size_t size);
bool clr_sync(int fd);

/* Windows and some file systems have no locks on folders, so callers must work without. */
bool clr_lock_folder(int folder, clr_lock_mode mode);

/* The absolute path, which the caller frees. */
char *clr_real_path(const char *path);

typedef struct clr_folder_reader clr_folder_reader;

/* On success it owns the descriptor. */
clr_folder_reader *clr_folder_reader_open(int folder);
/* The name lasts until the next call. At the end it is NULL, and errno is 0. */
const char *clr_folder_reader_next(clr_folder_reader *reader, clr_file_type *type);
void clr_folder_reader_close(clr_folder_reader *reader);

#endif
