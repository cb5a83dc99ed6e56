/*
 * Strings and lists. Lists may share their items, so a small one can stand for a huge tree. The
 * full size of each (its weight) is checked as it is made, which bounds the work of comparing,
 * printing or storing it later.
 */
#include "records/expr/eval.h"

#include <inttypes.h>
#include <string.h>

bool clr_eval_spend(clr_eval *eval, uint64_t steps)
{
    eval->steps += steps;
    return eval->steps <= CLR_EXPR_STEPS ||
           clr_eval_fail(eval, "it takes more than %d steps to work out", CLR_EXPR_STEPS);
}

void *clr_eval_alloc(clr_eval *eval, size_t count, size_t size)
{
    enum { PADDING_BYTES = 16, BYTES_A_STEP = 16 };
    uint64_t bytes = (uint64_t)count * size + PADDING_BYTES;
    if (bytes > CLR_EXPR_SCRATCH_BYTES - eval->scratch_bytes) {
        (void)clr_eval_fail(eval, "it takes more than %d MiB to work out",
                            CLR_EXPR_SCRATCH_BYTES >> 20);
        return NULL;
    }
    eval->scratch_bytes += (size_t)bytes;
    if (!clr_eval_spend(eval, bytes / BYTES_A_STEP))
        return NULL;
    void *memory = eval->scratch ? clr_arena_alloc(eval->scratch, count, size) : NULL;
    if (!memory)
        eval->status = clr_fail_memory(eval->error);
    return memory;
}

bool clr_eval_check_weight(clr_eval *eval, uint64_t weight)
{
    return weight <= CLR_VALUE_ITEMS ||
           clr_eval_fail(eval, "a list or string may hold at most %d items", CLR_VALUE_ITEMS);
}

static bool weigh(clr_eval *eval, const clr_value *value, unsigned depth, uint64_t *weight)
{
    if (value->kind < CLR_VALUE_STRING)
        return true;
    *weight += value->count;
    if (!clr_eval_spend(eval, value->count))
        return false;
    if (value->kind == CLR_VALUE_STRING)
        return true;
    if (depth == CLR_VALUE_DEPTH)
        return clr_eval_fail(eval, "lists are nested more than %d deep", CLR_VALUE_DEPTH);
    for (size_t i = 0; i < value->count; i++)
        if (!weigh(eval, &value->items[i], depth + 1, weight))
            return false;
    return true;
}

bool clr_eval_weigh(clr_eval *eval, const clr_value *value, uint64_t *weight)
{
    return weigh(eval, value, 0, weight);
}

bool clr_eval_string(clr_eval *eval, const char *bytes, size_t size, clr_value *result)
{
    char *string = clr_eval_alloc(eval, size + 1, 1);
    if (!string)
        return false;
    memcpy(string, bytes, size);
    *result = (clr_value){.kind = CLR_VALUE_STRING, .count = size, .string = string};
    return true;
}

static size_t character_bytes(const char *at)
{
    size_t size = 1;
    while ((at[size] & 0xC0) == 0x80)
        size++;
    return size;
}

bool clr_eval_items(clr_eval *eval, const clr_value *value, clr_value *list)
{
    if (value->kind == CLR_VALUE_LIST) {
        *list = *value;
        return true;
    }
    if (value->kind != CLR_VALUE_STRING)
        return clr_eval_fail(eval, "expected a list or a string, not %s",
                             clr_value_type_name(value));
    clr_value *items = clr_eval_alloc(eval, value->count, sizeof *items);
    if (!items)
        return false;
    size_t count = 0;
    for (const char *at = value->string; *at; at += items[count++].count)
        if (!clr_eval_string(eval, at, character_bytes(at), &items[count]))
            return false;
    *list = (clr_value){.kind = CLR_VALUE_LIST, .count = count, .items = items};
    return true;
}

static size_t item_bytes(const clr_value *sequence)
{
    return sequence->kind == CLR_VALUE_LIST ? sizeof(clr_value) : 1;
}

static char *copy_items(char *to, const clr_value *sequence)
{
    size_t bytes = sequence->count * item_bytes(sequence);
    if (bytes && sequence->kind == CLR_VALUE_LIST)
        memcpy(to, sequence->items, bytes);
    else if (bytes)
        memcpy(to, sequence->string, bytes);
    return to + bytes;
}

/* `a`, that many times, and then `b`. */
static bool concatenate(clr_eval *eval, const clr_value *a, uint64_t times, const clr_value *b,
                        clr_value *result)
{
    uint64_t weight = 0;
    times = a->count ? times : 0;
    if (!clr_eval_check_weight(eval, times) || !clr_eval_weigh(eval, a, &weight))
        return false;
    weight *= times;
    if (!clr_eval_weigh(eval, b, &weight) || !clr_eval_check_weight(eval, weight))
        return false;
    clr_value made = {.kind = a->kind, .count = a->count * (size_t)times + b->count};
    void *memory = clr_eval_alloc(eval, made.count + 1, item_bytes(a));
    if (!memory || !clr_eval_spend(eval, times))
        return false;
    char *end = memory;
    for (uint64_t i = 0; i < times; i++)
        end = copy_items(end, a);
    copy_items(end, b);
    if (made.kind == CLR_VALUE_LIST)
        made.items = memory;
    else
        made.string = memory;
    *result = made;
    return true;
}

bool clr_eval_join(clr_eval *eval, const clr_value *a, const clr_value *b, clr_value *result)
{
    return concatenate(eval, a, 1, b, result);
}

bool clr_eval_repeat(clr_eval *eval, const clr_value *sequence, int64_t times, clr_value *result)
{
    clr_value nothing = {.kind = sequence->kind};
    return concatenate(eval, sequence, times < 0 ? 0 : (uint64_t)times, &nothing, result);
}

bool clr_eval_index(clr_eval *eval, const clr_value *sequence, const clr_value *index,
                    clr_value *result)
{
    clr_value list;
    if (!clr_eval_items(eval, sequence, &list))
        return false;
    if (!clr_value_is_integer(index))
        return clr_eval_fail(eval, "an index must be an int, not %s", clr_value_type_name(index));
    int64_t count = (int64_t)list.count;
    if (index->integer < -count || index->integer >= count)
        return clr_eval_fail(eval, "index %" PRId64 " is out of range for %zu items",
                             index->integer, list.count);
    *result = list.items[index->integer + (index->integer < 0 ? count : 0)];
    return true;
}

bool clr_eval_contains(clr_eval *eval, const clr_value *sequence, const clr_value *item,
                       bool *found)
{
    uint64_t weight = 0;
    *found = false;
    if (!clr_eval_weigh(eval, sequence, &weight))
        return false;
    if (sequence->kind == CLR_VALUE_STRING && item->kind == CLR_VALUE_STRING) {
        /* Some C libraries search in quadratic time. */
        if (!clr_eval_spend(eval, weight * item->count / 64))
            return false;
        *found = strstr(sequence->string, item->string) != NULL;
        return true;
    }
    if (sequence->kind != CLR_VALUE_LIST)
        return clr_eval_fail(eval, "'in' cannot take %s and %s", clr_value_type_name(item),
                             clr_value_type_name(sequence));
    for (size_t i = 0; i < sequence->count && !*found; i++)
        *found = clr_value_equal(item, &sequence->items[i]);
    return true;
}
