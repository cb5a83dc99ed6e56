#include "records/op/param_uses.h"

#include "records/op/source.h"

#include <string.h>

typedef struct name_pieces {
    const char *name;
    size_t length;
    uint64_t letters; /* a bit for each character, to rule most tokens out quickly */
    /* Bit e of ends[s]: the characters from s up to e were seen as a token. */
    uint64_t ends[CLR_MAX_NAME_LENGTH];
    bool defined;
} name_pieces;

struct clr_param_uses {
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

static size_t uses_bytes(size_t count)
{
    return sizeof(clr_param_uses) + count * sizeof(name_pieces);
}

clr_param_uses *clr_param_uses_create(const clr_param *params, size_t count, clr_arena *arena)
{
    clr_param_uses *uses = clr_arena_alloc(arena, 1, uses_bytes(count));
    if (!uses)
        return NULL;
    uses->count = count;
    for (size_t p = 0; p < count; p++) {
        name_pieces *pieces = &uses->names[p];
        pieces->name = params[p].name;
        pieces->length = strlen(pieces->name);
        pieces->letters = letters_of(pieces->name, pieces->length);
        /* Another macro's value can supply any digit. */
        for (size_t at = 0; at < pieces->length; at++)
            if (clr_is_digit(pieces->name[at]))
                pieces->ends[at] = UINT64_C(1) << (at + 1);
    }
    return uses;
}

clr_param_uses *clr_param_uses_copy(const clr_param_uses *uses, clr_arena *arena)
{
    clr_param_uses *copy = clr_arena_alloc(arena, 1, uses_bytes(uses->count));
    return copy ? memcpy(copy, uses, uses_bytes(uses->count)) : NULL;
}

static void add_word(clr_param_uses *uses, const char *word, size_t length, bool defined)
{
    uint64_t letters = letters_of(word, length);
    for (size_t p = 0; p < uses->count; p++) {
        name_pieces *pieces = &uses->names[p];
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

bool clr_param_uses_add_source(clr_param_uses *uses, const char *source)
{
    clr_text line = {0};
    while (uses->count && *source) {
        source = clr_source_line(source, &line);
        const char *at = clr_text_string(&line);
        uses->pastes |= has_paste(at);
        bool after_define = false;
        for (size_t length; (length = clr_source_token(&at)) != 0; at += length) {
            if (clr_is_word_char(*at))
                add_word(uses, at, length, after_define);
            after_define = clr_source_token_is(at, length, "define");
        }
    }
    bool failed = line.failed;
    clr_text_free(&line);
    return !failed;
}

void clr_param_uses_add_words(clr_param_uses *uses, const char *text)
{
    uses->pastes |= has_paste(text);
    while (*text) {
        size_t length = 0;
        while (clr_is_word_char(text[length]))
            length++;
        if (length)
            add_word(uses, text, length, false);
        text += length ? length : 1;
    }
}

void clr_param_uses_forget(clr_param_uses *uses, size_t param)
{
    uses->names[param].ends[0] = 0;
}

bool clr_param_is_used(const clr_param_uses *uses, size_t param)
{
    const name_pieces *pieces = &uses->names[param];
    uint64_t spelled_to = pieces->ends[0];
    for (size_t at = 1; uses->pastes && at < pieces->length; at++)
        if (spelled_to >> at & 1)
            spelled_to |= pieces->ends[at];
    return spelled_to >> pieces->length & 1;
}

bool clr_param_has_default(const clr_param_uses *uses, size_t param)
{
    return uses->names[param].defined;
}
