#include "manage/journal/rewrite.h"

#include "records/store/files.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

struct clr_kept_line {
    int64_t number;
    const char *text;
};

clrec_status clr_line_set_add(void *set, const clr_line *line, clrec_error *error)
{
    clr_line_set *kept = set;
    const char *text = clr_arena_copy(&kept->arena, line->text, line->size);
    if (!text)
        return clr_fail_memory(error);
    kept->lines = clr_grow(kept->lines, kept->count, sizeof *kept->lines);
    kept->lines[kept->count++] = (struct clr_kept_line){line->number, text};
    return CLREC_OK;
}

static int compare_lines(const void *left, const void *right)
{
    const struct clr_kept_line *a = left, *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->text, b->text);
}

void clr_line_set_sort(clr_line_set *set)
{
    if (!set->count)
        return;
    qsort(set->lines, set->count, sizeof *set->lines, compare_lines);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++)
        if (compare_lines(&set->lines[i], &set->lines[kept - 1]) != 0)
            set->lines[kept++] = set->lines[i];
    set->count = kept;
}

clrec_status clr_line_set_write(const clr_line_set *set, clr_store *store, const char *path,
                                clrec_error *error)
{
    if (!set->count)
        return clr_store_remove(store, path, error);
    clr_text text = {0};
    for (size_t i = 0; i < set->count; i++) {
        clr_text_add(&text, set->lines[i].text);
        clr_text_add(&text, "\n");
    }
    clrec_status status = text.failed ? clr_fail_memory(error)
                                      : clr_store_write(store, path, text.data, text.size, error);
    clr_text_free(&text);
    return status;
}

void clr_line_set_clear(clr_line_set *set)
{
    free(set->lines);
    clr_arena_free(&set->arena);
    *set = (clr_line_set){0};
}
