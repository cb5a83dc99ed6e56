/* OpenCL handles, and what the layer knows of each. Safe to share between threads. */
#ifndef CLR_LAYER_INTERCEPT_HANDLE_TABLE_H
#define CLR_LAYER_INTERCEPT_HANDLE_TABLE_H

#include <pthread.h>
#include <stddef.h>

/* The first member of what a table holds. */
typedef struct clr_entry {
    struct clr_entry *next;
    const void *handle;
    size_t references;
} clr_entry;

enum { CLR_TABLE_BUCKETS = 1024 };

typedef struct clr_handle_table {
    pthread_mutex_t lock;
    clr_entry *buckets[CLR_TABLE_BUCKETS];
} clr_handle_table;

#define CLR_EMPTY_HANDLE_TABLE            \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* The entry starts with one reference. */
void clr_handle_table_add(clr_handle_table *table, clr_entry *entry, const void *handle);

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
