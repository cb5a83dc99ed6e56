/* Nearly every change to JSON's bytes is a syntax error, so most changes go to its tree. */
#include "records/base/json.h"
#include "records/base/random.h"
#include "support/base/alloc.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char odd_values[] = "[null, true, 0, 1, -1, 3, 65, 4294967296, 9223372036854775807, "
                                 "-9223372036854775808, 0.5, 1e308,"
                                 " \"\", \"0\", \"None\", \"1 // 0\", \"2**62\", \"[]\", \"'x'\", "
                                 "\"float('nan')\", \"..\", [], {}, [[]]]";

typedef struct place {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

typedef struct places {
    place *list;
    size_t count;
} places;

static void gather(json_t *parent, places *all)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; member || i < json_array_size(parent); i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, i);
        all->list = clr_grow(all->list, all->count, sizeof *all->list);
        all->list[all->count++] = (place){parent, value, json_object_iter_key(member), i};
        gather(value, all);
        member = json_object_iter_next(parent, member);
    }
}

static json_t *changed(const json_t *value, clr_random *random)
{
    char text[256] = "";
    if (json_is_string(value)) {
        snprintf(text, sizeof text, "%s", json_string_value(value));
        text[LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text - 1)] = '\0';
        return clr_json_text(text);
    }
    json_t *odd = json_loads(odd_values, 0, NULL);
    json_t *one = json_incref(json_array_get(odd, clr_random_below(random, json_array_size(odd))));
    json_decref(odd);
    return one;
}

static void change_tree(const places *all, clr_random *random)
{
    enum { REMOVE, GRAFT, COPY, ODD, EDIT, CHANGE_COUNT = EDIT + 2 };
    place at = all->list[clr_random_below(random, all->count)];
    place other = all->list[clr_random_below(random, all->count)];
    uint64_t change = clr_random_below(random, CHANGE_COUNT);
    json_t *value = change == REMOVE ? NULL
                    : change <= COPY ? json_deep_copy(other.value)
                                     : changed(change == ODD ? NULL : at.value, random);
    if (at.key && value)
        json_object_set_new(at.parent, change == GRAFT && other.key ? other.key : at.key, value);
    else if (at.key)
        json_object_del(at.parent, at.key);
    else if (change == GRAFT)
        json_array_append_new(at.parent, value);
    else if (value)
        json_array_set_new(at.parent, at.index, value);
    else
        json_array_remove(at.parent, at.index);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    clr_random random = {seed};
    json_t *root = clr_random_below(&random, 4) ? json_loadb((char *)data, size, 0, NULL) : NULL;
    places all = {0};
    gather(root, &all);
    if (all.count)
        change_tree(&all, &random);
    size_t needed = all.count ? json_dumpb(root, NULL, 0, JSON_COMPACT) : 0;
    size = needed && needed <= capacity ? json_dumpb(root, (char *)data, capacity, JSON_COMPACT)
                                        : LLVMFuzzerMutate(data, size, capacity);
    free(all.list);
    json_decref(root);
    return size;
}
