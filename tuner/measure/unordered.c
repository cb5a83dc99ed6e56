/*
 * Both sides are sorted, which pairs nearly all elements. Rounding can put two close elements in
 * different orders, so the rest are paired by augmenting paths, as in any bipartite matching.
 */
#include "tuner/measure/unordered.h"

#include "records/base/random.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINGERPRINT_SUMS = 8 };
#define NONE SIZE_MAX

typedef struct entry {
    uint64_t exact; /* a hash of the integers that must be equal */
    double key;     /* the value that best tells elements apart; a NaN sorts as infinity */
    uint64_t rest;  /* a hash of all values, so that equal elements sort alike on both sides */
    const unsigned char *bytes;
} entry;

typedef struct matching {
    const clr_data *data;
    size_t count;
    size_t key_index; /* which value of an element is its `key`, or NONE */
    entry *got, *wanted;
    size_t *got_partner, *wanted_partner;
    size_t *reached_from, *seen_in, *queue; /* for the search of one path */
} matching;

static bool is_exact(const clr_data *data, const clr_scalar_place *place)
{
    clr_tolerance tolerance = clr_data_tolerance(data, place);
    return place->type->kind != CLR_FLOATING && tolerance.atol < 1 && tolerance.rtol == 0;
}

static uint64_t hash_element(const clr_data *data, const unsigned char *element, bool only_exact)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < clr_type_value_count(&data->arg->type); i++) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        uint64_t bits = 0;
        if (!only_exact || is_exact(data, &place))
            memcpy(&bits, element + place.at, place.type->scalar_bytes);
        hash = clr_mix(hash + bits);
    }
    return hash;
}

/* Of the values that have a tolerance, the one that most often differs between neighbours. */
static size_t choose_key(const clr_data *data, size_t count)
{
    const clr_type *type = &data->arg->type;
    size_t stride = clr_type_bytes(type), best = NONE, most = 0;
    for (size_t i = 0; i < clr_type_value_count(type); i++) {
        clr_scalar_place place = clr_type_place(type, i);
        if (is_exact(data, &place))
            continue;
        size_t differing = 1;
        for (const unsigned char *at = data->expected + place.at + stride;
             at < data->expected + count * stride; at += stride)
            differing += !clr_data_values_agree(data, &place, at - stride, at);
        if (differing > most) {
            most = differing;
            best = i;
        }
    }
    return best;
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->exact != b->exact)
        return a->exact < b->exact ? -1 : 1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->rest > b->rest) - (a->rest < b->rest);
}

static entry *sort_elements(const matching *self, const unsigned char *bytes)
{
    const clr_type *type = &self->data->arg->type;
    entry *entries = clr_alloc(self->count, sizeof *entries);
    for (size_t i = 0; i < self->count; i++, bytes += clr_type_bytes(type)) {
        entries[i] = (entry){.exact = hash_element(self->data, bytes, true),
                             .rest = hash_element(self->data, bytes, false),
                             .bytes = bytes};
        if (self->key_index == NONE)
            continue;
        clr_scalar_place place = clr_type_place(type, self->key_index);
        double key = clr_scalar_load(place.type, bytes + place.at);
        entries[i].key = isnan(key) ? INFINITY : key;
    }
    qsort(entries, self->count, sizeof *entries, compare_entries);
    return entries;
}

static bool elements_agree(const matching *self, size_t got, size_t wanted)
{
    const clr_type *type = &self->data->arg->type;
    for (size_t i = 0; i < clr_type_value_count(type); i++) {
        clr_scalar_place place = clr_type_place(type, i);
        if (!clr_data_values_agree(self->data, &place, self->got[got].bytes + place.at,
                                   self->wanted[wanted].bytes + place.at))
            return false;
    }
    return true;
}

/* How far from `key` the key of a partner can lie. */
static double reach_of(const matching *self, double key)
{
    if (self->key_index == NONE || isinf(key))
        return 0;
    clr_scalar_place place = clr_type_place(&self->data->arg->type, self->key_index);
    clr_tolerance tolerance = clr_data_tolerance(self->data, &place);
    return tolerance.rtol < 1
               ? 1.001 * (tolerance.atol + tolerance.rtol * fabs(key)) / (1 - tolerance.rtol)
               : INFINITY;
}

static size_t first_wanted_from(const matching *self, const entry *bound)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_entries(&self->wanted[middle], bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves each element on the path that ends at the free element `wanted` to its new partner. */
static void flip_path(matching *self, size_t wanted)
{
    while (wanted != NONE) {
        size_t got = self->reached_from[wanted], former = self->got_partner[got];
        self->got_partner[got] = wanted;
        self->wanted_partner[wanted] = got;
        wanted = former;
    }
}

/* Finds `start` a partner, breadth first, giving other elements new ones if need be. */
static bool augment(matching *self, size_t start)
{
    size_t queued = 0;
    self->queue[queued++] = start;
    for (size_t next = 0; next < queued; next++) {
        size_t got = self->queue[next];
        const entry *own = &self->got[got];
        double reach = reach_of(self, own->key);
        size_t at = first_wanted_from(self, &(entry){.exact = own->exact, .key = own->key - reach});
        for (; at < self->count && self->wanted[at].exact == own->exact &&
               self->wanted[at].key <= own->key + reach;
             at++) {
            if (self->seen_in[at] == start + 1 || !elements_agree(self, got, at))
                continue;
            self->seen_in[at] = start + 1;
            self->reached_from[at] = got;
            if (self->wanted_partner[at] == NONE) {
                flip_path(self, at);
                return true;
            }
            self->queue[queued++] = self->wanted_partner[at];
        }
    }
    return false;
}

/* The first element of `got` that can have no partner, or NONE. */
static size_t pair_up(matching *self)
{
    for (size_t i = 0; i < self->count; i++)
        self->got_partner[i] = self->wanted_partner[i] = elements_agree(self, i, i) ? i : NONE;
    for (size_t i = 0; i < self->count; i++)
        if (self->got_partner[i] == NONE && !augment(self, i))
            return i;
    return NONE;
}

bool clr_unordered_match(const clr_data *data, const unsigned char *got, size_t *stray)
{
    size_t stride = clr_type_bytes(&data->arg->type), count = data->bytes / stride;
    size_t *arrays = clr_alloc(5 * count, sizeof *arrays);
    matching self = {.data = data,
                     .count = count,
                     .key_index = choose_key(data, count),
                     .got_partner = arrays,
                     .wanted_partner = arrays + count,
                     .reached_from = arrays + 2 * count,
                     .seen_in = arrays + 3 * count,
                     .queue = arrays + 4 * count};
    self.got = sort_elements(&self, got);
    self.wanted = sort_elements(&self, data->expected);
    size_t unpaired = pair_up(&self);
    if (unpaired != NONE)
        *stray = (size_t)(self.got[unpaired].bytes - got) / stride;
    free(self.got);
    free(self.wanted);
    free(arrays);
    return unpaired == NONE;
}

void clr_unordered_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint)
{
    const clr_type *type = &data->arg->type;
    uint32_t exact_sum = 0;
    double sums[FINGERPRINT_SUMS][2] = {{0}}, allowed[FINGERPRINT_SUMS] = {0};
    for (const unsigned char *at = got; at < got + data->bytes; at += clr_type_bytes(type)) {
        uint64_t exact = hash_element(data, at, true);
        exact_sum += (uint32_t)exact;
        for (size_t i = 0; i < clr_type_value_count(type); i++) {
            clr_scalar_place place = clr_type_place(type, i);
            double value = clr_scalar_load(place.type, at + place.at);
            if (is_exact(data, &place) || !(fabs(value) < 1e280))
                continue;
            clr_tolerance tolerance = clr_data_tolerance(data, &place);
            /* The sign ties a value to the integers of its element. */
            sums[i % FINGERPRINT_SUMS][0] += exact >> 63 ? value : -value;
            sums[i % FINGERPRINT_SUMS][1] += fabs(value);
            allowed[i % FINGERPRINT_SUMS] += tolerance.atol + tolerance.rtol * fabs(value);
        }
    }
    json_array_append_new(fingerprint, json_pack("[ff]", (double)exact_sum, 0.0));
    for (size_t i = 0; i < FINGERPRINT_SUMS; i++)
        for (size_t k = 0; k < 2; k++)
            json_array_append_new(fingerprint, json_pack("[ff]", sums[i][k], allowed[i]));
}
