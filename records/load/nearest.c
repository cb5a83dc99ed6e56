#include "records/load/nearest.h"

#include <math.h>
#include <string.h>

/* A variable that is missing or has another word counts for more than any two sizes. */
#define UNRELATED 1e20

typedef struct lister {
    clr_neighbours *neighbours;
    size_t count;
    const char **names;
    clr_value *values;
    size_t *places; /* where each was in the last shape, which nearly always has the same names */
} lister;

static double ratio(const clr_value *wanted, const clr_value *stored)
{
    double a, b;
    if (!stored)
        return UNRELATED;
    if (!clr_value_number(wanted, &a) || !clr_value_number(stored, &b))
        return clr_value_equal(wanted, stored) ? 1 : UNRELATED;
    return 1 + fabs(a - b) / (1 + (fabs(a) < fabs(b) ? fabs(a) : fabs(b)));
}

static const clr_value *find(const clr_stored_shape *shape, const char *name, size_t *place)
{
    if (*place < shape->count && strcmp(shape->names[*place], name) == 0)
        return &shape->values[*place];
    for (*place = 0; *place < shape->count; ++*place)
        if (strcmp(shape->names[*place], name) == 0)
            return &shape->values[*place];
    return NULL;
}

static clrec_status add(void *context, const clr_stored_shape *shape, clrec_error *error)
{
    const lister *wanted = context;
    double distance = 1;
    bool identical = shape->count == wanted->count;
    for (size_t w = 0; w < wanted->count; w++) {
        const clr_value *stored = find(shape, wanted->names[w], &wanted->places[w]);
        distance *= ratio(&wanted->values[w], stored);
        identical = identical && stored && stored->kind == wanted->values[w].kind &&
                    clr_value_equal(stored, &wanted->values[w]);
    }
    if (identical)
        return CLREC_OK;
    clr_neighbours *neighbours = wanted->neighbours;
    clr_neighbour found = {clr_arena_copy(&neighbours->arena, shape->file, strlen(shape->file)),
                           distance};
    clr_text_append(&neighbours->list, &found, sizeof found);
    return !found.file || neighbours->list.failed ? clr_fail_memory(error) : CLREC_OK;
}

clrec_status clr_neighbours_find(clr_store *store, const char *name, const clr_digest *model_key,
                                 const json_t *shape, const clr_damage_sink *sink,
                                 clr_neighbours *neighbours, clrec_error *error)
{
    clr_arena *arena = &neighbours->arena;
    lister wanted = {
        .neighbours = neighbours,
        .names = clr_arena_alloc(arena, json_object_size(shape), sizeof *wanted.names),
        .values = clr_arena_alloc(arena, json_object_size(shape), sizeof *wanted.values),
        .places = clr_arena_alloc(arena, json_object_size(shape), sizeof *wanted.places),
    };
    if (!wanted.names || !wanted.values || !wanted.places)
        return clr_fail_memory(error);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)shape, key, value) {
        wanted.names[wanted.count] = key;
        CLR_TRY(clr_value_from_json(value, arena, &wanted.values[wanted.count++], error));
    }
    return clr_store_list_shapes(store, name, model_key, add, &wanted, sink, error);
}

/* The first one usually serves, so the list is never sorted. Ties go by name, to be repeatable. */
const char *clr_neighbours_take(clr_neighbours *neighbours)
{
    clr_neighbour *items = (void *)neighbours->list.data;
    size_t count = neighbours->list.size / sizeof *items;
    if (neighbours->taken == count)
        return NULL;
    clr_neighbour *first = &items[neighbours->taken++];
    clr_neighbour *best = first;
    for (clr_neighbour *item = first + 1; item < items + count; item++)
        if (item->distance < best->distance ||
            (item->distance == best->distance && strcmp(item->file, best->file) < 0))
            best = item;
    const char *file = best->file;
    *best = *first;
    return file;
}

void clr_neighbours_clear(clr_neighbours *neighbours)
{
    clr_text_free(&neighbours->list);
    clr_arena_free(&neighbours->arena);
    neighbours->taken = 0;
}
