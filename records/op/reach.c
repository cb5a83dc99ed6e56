#include "records/op/reach.h"

#include "records/op/source.h"

#include <string.h>

typedef struct name_pieces {
    const char *name;
    size_t length;
    uint64_t letters; /* rules most tokens out at once */
    /* Bit e of ends[s]: the characters from s up to e were seen as a token. */
    uint64_t ends[CLR_LONGEST_NAME];
    bool defined;
} name_pieces;

struct clr_reach {
    bool pastes;
    size_t count;
    name_pieces names[];
};

static uint64_t letters_of(const char *word, size_t length)
{
    uint64_t letters = 0;
    for (size_t i = 0; i < length; i++)
        letters |= UINT64_C(1) << (word[i] & 63);
    return letters;
}

static size_t reach_bytes(size_t count)
{
    return sizeof(clr_reach) + count * sizeof(name_pieces);
}

clr_reach *clr_reach_create(const clr_param *params, size_t count, clr_arena *arena)
{
    clr_reach *reach = clr_arena_alloc(arena, 1, reach_bytes(count));
    if (!reach)
        return NULL;
    reach->count = count;
    for (size_t p = 0; p < count; p++) {
        name_pieces *pieces = &reach->names[p];
        pieces->name = params[p].name;
        pieces->length = strlen(pieces->name);
        pieces->letters = letters_of(pieces->name, pieces->length);
        /* Another macro's value can supply any digit. */
        for (size_t at = 0; at < pieces->length; at++)
            if (clr_is_digit(pieces->name[at]))
                pieces->ends[at] = UINT64_C(1) << (at + 1);
    }
    return reach;
}

clr_reach *clr_reach_copy(const clr_reach *reach, clr_arena *arena)
{
    clr_reach *copy = clr_arena_alloc(arena, 1, reach_bytes(reach->count));
    return copy ? memcpy(copy, reach, reach_bytes(reach->count)) : NULL;
}

static void add_word(clr_reach *reach, const char *word, size_t length, bool defined)
{
    uint64_t letters = letters_of(word, length);
    for (size_t p = 0; p < reach->count; p++) {
        name_pieces *pieces = &reach->names[p];
        if (letters & ~pieces->letters)
            continue;
        for (size_t at = 0; at + length <= pieces->length; at++) {
            if (memcmp(pieces->name + at, word, length) != 0)
                continue;
            pieces->ends[at] |= UINT64_C(1) << (at + length);
            pieces->defined |= defined && length == pieces->length;
        }
    }
}

static bool has_paste(const char *text)
{
    return strstr(text, "##") || strstr(text, "%:%:") || strstr(text, "?\?=?\?=");
}

bool clr_reach_add_source(clr_reach *reach, const char *source)
{
    clr_text line = {0};
    while (reach->count && *source) {
        source = clr_source_line(source, &line);
        const char *at = clr_text_string(&line);
        reach->pastes |= has_paste(at);
        bool after_define = false;
        for (size_t length; (length = clr_source_token(&at)) != 0; at += length) {
            if (clr_is_word_char(*at))
                add_word(reach, at, length, after_define);
            after_define = clr_source_token_is(at, length, "define");
        }
    }
    bool failed = line.failed;
    clr_text_free(&line);
    return !failed;
}

void clr_reach_add_words(clr_reach *reach, const char *text)
{
    reach->pastes |= has_paste(text);
    while (*text) {
        size_t length = 0;
        while (clr_is_word_char(text[length]))
            length++;
        if (length)
            add_word(reach, text, length, false);
        text += length ? length : 1;
    }
}

bool clr_reach_names(const clr_reach *reach, size_t param)
{
    const name_pieces *pieces = &reach->names[param];
    uint64_t spelled_to = pieces->ends[0];
    for (size_t at = 1; reach->pastes && at < pieces->length; at++)
        if (spelled_to >> at & 1)
            spelled_to |= pieces->ends[at];
    return spelled_to >> pieces->length & 1;
}

bool clr_reach_defines(const clr_reach *reach, size_t param)
{
    return reach->names[param].defined;
}
