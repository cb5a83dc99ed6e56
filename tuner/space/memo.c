#include "tuner/space/memo.h"

#include "support/base/alloc.h"

#include <stdlib.h>

enum { FIRST_SIZE = 1 << 8, MAX_ENTRIES = 1 << 19 };

void clr_memo_add(clr_memo *memo, uint64_t key, uint32_t result)
{
    if (memo->count == MAX_ENTRIES)
        clr_memo_clear(memo);
    if (2 * memo->count >= memo->size) {
        clr_memo old = *memo;
        memo->size = old.size ? 2 * old.size : FIRST_SIZE;
        memo->entries = clr_alloc(memo->size, sizeof *memo->entries);
        for (size_t i = 0; i < old.size; i++)
            if (old.entries[i].used)
                *clr_memo_place(memo, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    *clr_memo_place(memo, key) = (struct clr_memo_entry){key, result, true};
    memo->count++;
}

void clr_memo_clear(clr_memo *memo)
{
    free(memo->entries);
    *memo = (clr_memo){0};
}
