/*
 * Maps OpenCL handles to the layer's record of each object, and counts references, so that a record
 * lives exactly as long as the application holds the handle. programs.c, kernels.c and queues.c
 * have one table each, and own the records. Safe to share between threads.
 */
#ifndef CLR_LAYER_INTERCEPT_HANDLE_TABLE_H
#define CLR_LAYER_INTERCEPT_HANDLE_TABLE_H

#include "records/base/map.h"

#include <pthread.h>

/* The first member of every record in a table. */
typedef struct clr_handle_entry {
    const void *handle;
    size_t references;
} clr_handle_entry;

typedef struct clr_handle_table {
    pthread_mutex_t lock;
    clr_map entries; /* from a handle's address to its entry's */
} clr_handle_table;

#define CLR_EMPTY_HANDLE_TABLE            \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* The entry starts with one reference. False, with nothing added, if memory ran out. */
CLR_CHECKED bool clr_handle_table_add(clr_handle_table *table, clr_handle_entry *entry,
                                      const void *handle);

/* The entry, or NULL. It stays valid because the caller holds a reference to the handle. */
void *clr_handle_table_find(clr_handle_table *table, const void *handle);

/* Like clr_handle_table_find, and adds a reference. */
void *clr_handle_table_retain(clr_handle_table *table, const void *handle);

/* Drops a reference. With the last one it removes the entry and returns it; otherwise NULL. */
void *clr_handle_table_release(clr_handle_table *table, const void *handle);

/* Calls `visit` with each handle. The table is locked meanwhile. */
void clr_handle_table_visit(clr_handle_table *table,
                            void (*visit)(const void *handle, void *context), void *context);

#endif
