/*
 * The lowest level of a store: its files, by their relative paths, in a folder or in a bundle. The
 * rest of this folder and manage/ are built on it. Symbolic links are never followed and only
 * regular files are read; anything else in their place is CLREC_DAMAGED.
 *
 * Readers take no locks. A file is written as *.tmp in its folder, synced and renamed, and is
 * written before any file that names it: a .clbin, then its description, then the record. Writers
 * use flock:
 *
 *   the store's folder   every writer, shared; prune, exclusive
 *   records/NAME         whoever compares and replaces a record of that name
 *   trials               a merge
 *   a journal            its writer
 */
#ifndef CLR_RECORDS_STORE_FILES_H
#define CLR_RECORDS_STORE_FILES_H

#include "records/store/bundle_index.h"
#include "records/store/store.h"

struct clr_store {
    char *path;     /* NULL for a bundle */
    int folder;     /* -1 for a bundle */
    bool exclusive; /* holds the exclusive lock */
    clr_bundle bundle;
};

/* The store's path, or "(bundle)", for messages. */
const char *clr_store_label(const clr_store *store);

/* Fails with CLREC_DAMAGED and "<store>/<path> is damaged: <why>". */
#define clr_fail_damaged(error, store, path, why) \
    clr_fail(error, CLREC_DAMAGED, "%s/%s is damaged: %s", clr_store_label(store), path, why)

bool clr_store_is_link(const clr_store *store, const char *path);

/* As clr_fail_damaged, for an entry of the wrong type. A symbolic link is named as such instead. */
clrec_status clr_fail_wrong_type(const clr_store *store, const char *path, const char *why,
                                 clrec_error *error);

/*
 * For loops that skip unreadable files. Reports CLREC_DAMAGED to `sink`, ignores CLREC_NOT_FOUND,
 * and returns CLREC_OK for both. Any other failure is returned, with `cause` copied to `error`.
 */
CLR_CHECKED clrec_status clr_skip_damaged(clrec_status status, const clrec_error *cause,
                                          const clr_damage_sink *sink, clrec_error *error);

/*
 * Locks out other writers until the store is closed. If there are any now, it waits for them, or
 * fails if `wait` is false. A writer is any open store that was opened with `create` or has
 * written.
 */
CLR_CHECKED clrec_status clr_store_lock_exclusive(clr_store *store, bool wait, clrec_error *error);

/* Descriptors, which the caller closes. Not for bundles. */
CLR_CHECKED clrec_status clr_store_open_folder(clr_store *store, const char *path, bool create,
                                               int *fd, clrec_error *error);
CLR_CHECKED clrec_status clr_store_open_file(clr_store *store, const char *path, int *fd,
                                             uint64_t *size, clrec_error *error);

/* Appends the file, or nothing on failure. */
CLR_CHECKED clrec_status clr_store_read(clr_store *store, const char *path, size_t limit_bytes,
                                        clr_text *out, clrec_error *error);

/* Publishes the file in one step, making its folders, unless it already holds these bytes. */
CLR_CHECKED clrec_status clr_store_write(clr_store *store, const char *path, const void *bytes,
                                         size_t size, clrec_error *error);

/* A file that is already gone is no failure. */
CLR_CHECKED clrec_status clr_store_remove(clr_store *store, const char *path, clrec_error *error);

/* Does nothing unless the folder is empty. */
void clr_store_remove_folder(clr_store *store, const char *path);

/* Visits a folder's entries, except hidden ones, in any order. A missing folder is empty. */
CLR_CHECKED clrec_status clr_store_each(clr_store *store, const char *folder,
                                        clr_entry_visitor visit, void *context, clrec_error *error);

typedef struct clr_path_list {
    const char **paths;
    size_t count, capacity;
    clr_arena arena;
} clr_path_list;

/*
 * Adds the path of every entry that is not a folder, down to `depth` levels below `folder`, and
 * sorts the list.
 */
CLR_CHECKED clrec_status clr_store_walk(clr_store *store, const char *folder, unsigned depth,
                                        clr_path_list *list, clrec_error *error);

/* Adds a copy. False without memory. */
CLR_CHECKED bool clr_path_list_add(clr_path_list *list, const char *path);

/* Sorts it and drops repeats. */
void clr_path_list_sort(clr_path_list *list);

/* For a sorted list. */
bool clr_path_list_has(const clr_path_list *list, const char *path);
void clr_path_list_clear(clr_path_list *list);

#endif
