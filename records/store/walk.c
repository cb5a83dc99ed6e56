/* Listing a store's folders. */
#include "records/store/files.h"
#include "records/store/layout.h"
#include "records/system/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file that has just gone counts as a file, which readers then find missing. */
static clr_entry_type entry_type(clr_file_type type)
{
    if (type == CLR_IS_REGULAR || type == CLR_IS_MISSING)
        return CLR_ENTRY_FILE;
    return type == CLR_IS_FOLDER ? CLR_ENTRY_FOLDER : CLR_ENTRY_SPECIAL;
}

clrec_status clr_store_each(clr_store *store, const char *folder, clr_entry_visitor visit,
                            void *context, clrec_error *error)
{
    if (!store->path)
        return clr_bundle_each(&store->bundle, folder, visit, context, error);
    int fd;
    clrec_status status = clr_store_open_folder(store, folder, false, &fd, error);
    if (status != CLREC_OK)
        return status == CLREC_NOT_FOUND ? CLREC_OK : status;
    clr_folder_reader *entries = clr_folder_reader_open(fd);
    if (!entries) {
        close(fd);
        return clr_fail_memory(error);
    }
    while (status == CLREC_OK) {
        clr_file_type type;
        const char *name = clr_folder_reader_next(entries, &type);
        if (!name) {
            if (errno && errno != ENOENT)
                status = clr_fail_errno(error, "cannot list %s/%s", store->path, folder);
            break;
        }
        if (name[0] != '.')
            status = visit(context, name, entry_type(type), error);
    }
    clr_folder_reader_close(entries);
    return status;
}

typedef struct walker {
    clr_store *store;
    const char *folder;
    unsigned depth;
    clr_path_list *list;
} walker;

static clrec_status visit_entry(void *context, const char *name, clr_entry_type type,
                                clrec_error *error)
{
    const walker *walk = context;
    char path[CLR_PATH_BYTES];
    if ((size_t)snprintf(path, sizeof path, "%s/%s", walk->folder, name) >= sizeof path)
        return CLREC_OK; /* no file of a store has so long a path */
    if (type != CLR_ENTRY_FOLDER)
        return clr_path_list_add(walk->list, path) ? CLREC_OK : clr_fail_memory(error);
    if (walk->depth <= 1)
        return CLREC_OK;
    walker below = {walk->store, path, walk->depth - 1, walk->list};
    return clr_store_each(walk->store, path, visit_entry, &below, error);
}

clrec_status clr_store_walk(clr_store *store, const char *folder, unsigned depth,
                            clr_path_list *list, clrec_error *error)
{
    walker walk = {store, folder, depth, list};
    clrec_status status = clr_store_each(store, folder, visit_entry, &walk, error);
    clr_path_list_sort(list);
    return status;
}

bool clr_path_list_add(clr_path_list *list, const char *path)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        const char **paths = (const char **)realloc((void *)list->paths, capacity * sizeof *paths);
        if (!paths)
            return false;
        list->paths = paths;
        list->capacity = capacity;
    }
    const char *copy = clr_arena_copy(&list->arena, path, strlen(path));
    if (copy)
        list->paths[list->count++] = copy;
    return copy != NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void clr_path_list_sort(clr_path_list *list)
{
    if (!list->count)
        return;
    qsort((void *)list->paths, list->count, sizeof *list->paths, compare_paths);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (strcmp(list->paths[i], list->paths[kept - 1]) != 0)
            list->paths[kept++] = list->paths[i];
    list->count = kept;
}

bool clr_path_list_has(const clr_path_list *list, const char *path)
{
    return list->count && bsearch((const void *)&path, (const void *)list->paths, list->count,
                                  sizeof *list->paths, compare_paths);
}

void clr_path_list_clear(clr_path_list *list)
{
    free((void *)list->paths);
    clr_arena_free(&list->arena);
    *list = (clr_path_list){0};
}
