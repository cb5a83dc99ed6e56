#include "layer/intercept/handle_table.h"

#include "records/base/random.h"

/* Where the handle's entry is linked, or would be. */
static clr_entry **link_of(clr_handle_table *table, const void *handle)
{
    clr_entry **link = &table->buckets[clr_mix((uintptr_t)handle) % CLR_TABLE_BUCKETS];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

void clr_handle_table_add(clr_handle_table *table, clr_entry *entry, const void *handle)
{
    pthread_mutex_lock(&table->lock);
    clr_entry **link = link_of(table, handle);
    *entry = (clr_entry){.next = *link ? (*link)->next : NULL, .handle = handle, .references = 1};
    *link = entry;
    pthread_mutex_unlock(&table->lock);
}

static void *find(clr_handle_table *table, const void *handle, size_t added_references)
{
    pthread_mutex_lock(&table->lock);
    clr_entry *entry = *link_of(table, handle);
    if (entry)
        entry->references += added_references;
    pthread_mutex_unlock(&table->lock);
    return entry;
}

void *clr_handle_table_find(clr_handle_table *table, const void *handle)
{
    return find(table, handle, 0);
}

void *clr_handle_table_retain(clr_handle_table *table, const void *handle)
{
    return find(table, handle, 1);
}

void *clr_handle_table_release(clr_handle_table *table, const void *handle)
{
    pthread_mutex_lock(&table->lock);
    clr_entry **link = link_of(table, handle);
    clr_entry *last = *link && --(*link)->references == 0 ? *link : NULL;
    if (last)
        *link = last->next;
    pthread_mutex_unlock(&table->lock);
    return last;
}

void clr_handle_table_visit(clr_handle_table *table,
                            void (*visit)(const void *handle, void *context), void *context)
{
    pthread_mutex_lock(&table->lock);
    for (size_t i = 0; i < CLR_TABLE_BUCKETS; i++)
        for (const clr_entry *entry = table->buckets[i]; entry; entry = entry->next)
            visit(entry->handle, context);
    pthread_mutex_unlock(&table->lock);
}
