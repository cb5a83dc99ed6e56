#include "records/load/nearest.h"

#include "records/store/layout.h"

#include <math.h>
#include <string.h>

/* The ratio for a variable that is missing or is another string: more than for any two sizes. */
#define UNRELATED 1e20

/*
 * One of the nearest few records nearly always fits, and keeping thousands of shapes is slow. So
 * the first listing keeps only this many, and a second one fetches the rest if need be.
 */
enum { FIRST_KEPT = 32 };

typedef struct clr_lister {
    clr_neighbours *neighbours;
    clr_store *store;
    const char *name;
    const clr_digest *model_key;

    size_t count;       /* of the wanted shape's variables */
    size_t size_count;  /* of the leading ones that are integers from 0 up */
    const char **names; /* sorted, as in a file's name */
    clr_value *values;

    double smallest[FIRST_KEPT]; /* the smallest distances so far, ascending */
    double fetched, cutoff;      /* a listing keeps distances in (fetched, cutoff] */
} lister;

static double ratio_of_numbers(double a, double b)
{
    return 1 + fabs(a - b) / (1 + (fabs(a) < fabs(b) ? fabs(a) : fabs(b)));
}

static double ratio(const clr_value *wanted, const clr_value *stored)
{
    double a, b;
    if (!stored)
        return UNRELATED;
    if (!clr_value_number(wanted, &a) || !clr_value_number(stored, &b))
        return clr_value_equal(wanted, stored) ? 1 : UNRELATED;
    return ratio_of_numbers(a, b);
}

static bool is_size(const clr_value *value)
{
    return value->kind == CLR_VALUE_INT && value->integer >= 0;
}

static const clr_value *find(const clr_stored_shape *shape, const char *name)
{
    for (size_t i = 0; i < shape->count; i++)
        if (strcmp(shape->names[i], name) == 0)
            return &shape->values[i];
    return NULL;
}

/*
 * Rules a record out from its file name. No ratio is below 1, so the first few variables can
 * already show that a shape is too far. This is ratio_of_numbers without the divisions, with a
 * margin for the different rounding.
 */
static bool is_too_far(void *context, const char *file)
{
    const lister *wanted = context;
    double larger = 1, allowed = wanted->cutoff * (1 + 1e-9);
    int64_t stored;
    for (size_t w = 0;
         w < wanted->size_count && clr_file_name_value(&file, wanted->names[w], &stored); w++) {
        double a = 1 + (double)wanted->values[w].integer, b = 1 + (double)stored;
        larger *= a > b ? a : b;
        allowed *= a < b ? a : b;
        if (larger > allowed)
            return true;
    }
    return false;
}

static void lower_cutoff(lister *wanted, double distance)
{
    size_t at = FIRST_KEPT - 1;
    for (; at > 0 && wanted->smallest[at - 1] > distance; at--)
        wanted->smallest[at] = wanted->smallest[at - 1];
    wanted->smallest[at] = distance;
    wanted->cutoff = wanted->smallest[FIRST_KEPT - 1];
}

static clrec_status add(void *context, const clr_stored_shape *shape, clrec_error *error)
{
    lister *wanted = context;
    double distance = 1;
    bool identical = shape->count == wanted->count;
    for (size_t w = 0; w < wanted->count; w++) {
        const clr_value *stored = find(shape, wanted->names[w]);
        distance *= ratio(&wanted->values[w], stored);
        identical = identical && stored && stored->kind == wanted->values[w].kind &&
                    clr_value_equal(stored, &wanted->values[w]);
    }
    if (identical || distance > wanted->cutoff || distance <= wanted->fetched)
        return CLREC_OK;
    if (wanted->fetched == 0)
        lower_cutoff(wanted, distance);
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
    lister *wanted = neighbours->lister = clr_arena_alloc(arena, 1, sizeof *wanted);
    if (!wanted)
        return clr_fail_memory(error);
    *wanted = (lister){
        .neighbours = neighbours,
        .store = store,
        .name = name,
        .model_key = model_key,
        .names = clr_arena_alloc(arena, json_object_size(shape), sizeof *wanted->names),
        .values = clr_arena_alloc(arena, json_object_size(shape), sizeof *wanted->values),
        .cutoff = INFINITY,
    };
    if (!wanted->names || !wanted->values)
        return clr_fail_memory(error);
    for (size_t i = 0; i < FIRST_KEPT; i++)
        wanted->smallest[i] = INFINITY;
    for (const char *key = NULL; (key = clr_json_next_key(shape, key));) {
        const json_t *value = json_object_get(shape, key);
        if (!(wanted->names[wanted->count] = clr_arena_copy(arena, key, strlen(key))))
            return clr_fail_memory(error);
        CLR_TRY(clr_value_from_json(value, arena, &wanted->values[wanted->count++], error));
    }
    while (wanted->size_count < wanted->count && is_size(&wanted->values[wanted->size_count]))
        wanted->size_count++;
    return clr_store_list_shapes(store, name, model_key, is_too_far, add, wanted, sink, error);
}

/* The nearest usually fits, so the list is never sorted. Ties go by name, to be repeatable. */
static const char *take_nearest_listed(clr_neighbours *neighbours)
{
    clr_neighbour *items = (void *)neighbours->list.data;
    size_t count = neighbours->list.size / sizeof *items;
    if (neighbours->taken == count)
        return NULL;
    clr_neighbour *first = &items[neighbours->taken];
    clr_neighbour *best = first;
    for (clr_neighbour *item = first + 1; item < items + count; item++)
        if (item->distance < best->distance ||
            (item->distance == best->distance && strcmp(item->file, best->file) < 0))
            best = item;
    if (best->distance > neighbours->lister->cutoff)
        return NULL;
    const char *file = best->file;
    *best = *first;
    neighbours->taken++;
    return file;
}

clrec_status clr_neighbours_take(clr_neighbours *neighbours, const char **file, clrec_error *error)
{
    lister *wanted = neighbours->lister;
    *file = take_nearest_listed(neighbours);
    if (*file || isinf(wanted->cutoff))
        return CLREC_OK;
    wanted->fetched = wanted->cutoff;
    wanted->cutoff = INFINITY;
    neighbours->list.size = neighbours->taken = 0;
    /* No sink: the first listing has reported any damage. */
    CLR_TRY(clr_store_list_shapes(wanted->store, wanted->name, wanted->model_key, NULL, add, wanted,
                                  NULL, error));
    *file = take_nearest_listed(neighbours);
    return CLREC_OK;
}

void clr_neighbours_clear(clr_neighbours *neighbours)
{
    clr_text_free(&neighbours->list);
    clr_arena_free(&neighbours->arena);
    *neighbours = (clr_neighbours){0};
}
