#include "layer/intercept/handle_table.h"

static clr_handle_entry *entry_of(uint64_t value)
{
    return (clr_handle_entry *)(uintptr_t)value;
}

bool clr_handle_table_add(clr_handle_table *table, clr_handle_entry *entry, const void *handle)
{
    *entry = (clr_handle_entry){.handle = handle, .references = 1};
    pthread_mutex_lock(&table->lock);
    bool added = clr_map_put(&table->entries, (uintptr_t)handle, (uintptr_t)entry);
    pthread_mutex_unlock(&table->lock);
    return added;
}

static void *find(clr_handle_table *table, const void *handle, size_t added_references)
{
    pthread_mutex_lock(&table->lock);
    clr_handle_entry *entry = entry_of(clr_map_get(&table->entries, (uintptr_t)handle));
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
    clr_handle_entry *entry = entry_of(clr_map_get(&table->entries, (uintptr_t)handle));
    clr_handle_entry *last = entry && --entry->references == 0 ? entry : NULL;
    if (last)
        clr_map_remove(&table->entries, (uintptr_t)handle);
    pthread_mutex_unlock(&table->lock);
    return last;
}

void clr_handle_table_visit(clr_handle_table *table,
                            void (*visit)(const void *handle, void *context), void *context)
{
    pthread_mutex_lock(&table->lock);
    for (size_t i = 0; i < table->entries.capacity; i++)
        if (table->entries.slots[i].value)
            visit(entry_of(table->entries.slots[i].value)->handle, context);
    pthread_mutex_unlock(&table->lock);
}
