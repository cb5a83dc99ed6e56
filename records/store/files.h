/*
 * The files of a store, by their paths inside it, alike for a folder and a bundle. No link is ever
 * followed and only regular files are read: anything else in their place is CLREC_DAMAGED.
 */
#ifndef CLR_RECORDS_STORE_FILES_H
#define CLR_RECORDS_STORE_FILES_H

#include "records/store/bundle_index.h"
#include "records/store/store.h"

struct clr_store {
    char *path; /* NULL for a bundle */
    int folder; /* -1 for a bundle */
    bool alone; /* see clr_store_claim */
    clr_bundle bundle;
};

/* For messages: goes before "/" and a path. */
const char *clr_store_label(const clr_store *store);

/* Fails with CLREC_DAMAGED and "<store>/<path> is damaged: <why>". */
#define clr_fail_damaged(error, store, path, why) \
    clr_fail(error, CLREC_DAMAGED, "%s/%s is damaged: %s", clr_store_label(store), path, why)

/* Passes CLREC_DAMAGED on to `sink` and forgives CLREC_NOT_FOUND; other failures go to `error`. */
CLR_CHECKED clrec_status clr_pass_over(clrec_status status, const clrec_error *cause,
                                       const clr_damage_sink *sink, clrec_error *error);

/*
 * A store that was opened with `create`, or has written, counts as a writer until it is closed.
 * This keeps new writers waiting until then, and fails if there are others and `wait` is false.
 */
CLR_CHECKED clrec_status clr_store_claim(clr_store *store, bool wait, clrec_error *error);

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

/* The entries of a folder but the hidden ones, in any order. A missing folder is empty. */
CLR_CHECKED clrec_status clr_store_each(clr_store *store, const char *folder,
                                        clr_entry_visitor visit, void *context, clrec_error *error);

typedef struct clr_path_list {
    const char **paths;
    size_t count, capacity;
    clr_arena arena;
} clr_path_list;

/*
 * Adds the paths of all but the folders, down to `depth` levels below `folder`, and sorts the list.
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
