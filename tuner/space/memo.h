/* Results by key. It forgets them all when it has half a million, which bounds it at 24 MB. */
#ifndef CLR_TUNER_SPACE_MEMO_H
#define CLR_TUNER_SPACE_MEMO_H

#include "records/base/random.h"

#include <stdbool.h>
#include <stddef.h>

/* A zeroed struct is empty. */
typedef struct clr_memo {
    struct clr_memo_entry {
        uint64_t key;
        uint32_t result;
        bool used;
    } * entries;
    size_t size, count;
} clr_memo;

static inline struct clr_memo_entry *clr_memo_place(const clr_memo *memo, uint64_t key)
{
    size_t at = (size_t)clr_mix(key) & (memo->size - 1);
    while (memo->entries[at].used && memo->entries[at].key != key)
        at = (at + 1) & (memo->size - 1);
    return &memo->entries[at];
}

static inline bool clr_memo_find(const clr_memo *memo, uint64_t key, uint32_t *result)
{
    const struct clr_memo_entry *entry = memo->count ? clr_memo_place(memo, key) : NULL;
    if (!entry || !entry->used)
        return false;
    *result = entry->result;
    return true;
}

void clr_memo_add(clr_memo *memo, uint64_t key, uint32_t result);
void clr_memo_clear(clr_memo *memo);

#endif
