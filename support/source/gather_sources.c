#include "support/source/gather_sources.h"
#include "records/base/json.h"
#include "records/op/place.h"
#include "support/base/alloc.h"
#include "support/source/includes.h"
#include "support/source/spec_macros.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FOLDERS = 256 };

static bool is_folder(const clr_source_root *source_root, const char *name)
{
    char *identity = clr_source_root_identify(source_root, name, true);
    bool found = identity;
    free(identity);
    return found;
}

/* The length of the word at `text`, in which quotes and backslashes protect spaces. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (char quote = 0; text[length] && (quote || !strchr(" \t\n", text[length])); length++) {
        if (text[length] == '\\' && text[length + 1] == ' ')
            length++;
        else if (text[length] == quote)
            quote = 0;
        else if (!quote && (text[length] == '"' || text[length] == '\''))
            quote = text[length];
    }
    return length;
}

/* A word that went missing would give the key of another build. */
static void add_word(json_t *words, json_t *word)
{
    clr_must(json_array_append_new(words, word) == 0 ? words : NULL);
}

static void add_unquoted(json_t *folders, const char *word, size_t length)
{
    clr_text name = {0};
    bool quoted = length > 1 && (*word == '"' || *word == '\'') && word[length - 1] == *word;
    for (size_t i = quoted; i < length - quoted; i++)
        if (word[i] != '\\' || word[i + 1] != ' ')
            clr_text_append(&name, word + i, 1);
    add_word(folders, name.failed ? NULL : json_string(clr_text_string(&name)));
    clr_text_free(&name);
}

typedef struct option_sorter {
    const clr_source_root *source_root;
    json_t *kept, *folders;
    bool wants_folder; /* the last word was -I alone */
} option_sorter;

static void sort_words(option_sorter *sorter, const char *at)
{
    for (size_t length; *(at += strspn(at, " \t\n")); at += length) {
        length = word_length(at);
        if (!sorter->wants_folder && strncmp(at, "-I", 2) == 0) {
            sorter->wants_folder = true;
            length = 2;
        } else if (sorter->wants_folder) {
            sorter->wants_folder = false;
            /* A list's entry may be one path with spaces and no quotes. */
            length = is_folder(sorter->source_root, at) ? strlen(at) : length;
            add_unquoted(sorter->folders, at, length);
        } else {
            add_word(sorter->kept, json_stringn(at, length));
        }
    }
}

/* Moves the folders of -I out of the unit's options: they mean nothing on another machine. */
static clrec_status take_folders(const clr_source_root *source_root, const clr_place *unit,
                                 json_t *folders, clrec_error *error)
{
    clr_place options = clr_place_member(unit, "options");
    if (!json_is_string(options.json) && !json_is_array(options.json))
        return CLREC_OK;
    for (size_t i = 0; i < json_array_size(options.json); i++) {
        clr_place item = clr_place_item(&options, i);
        if (!json_is_string(item.json))
            return clr_place_wants(&item, "a string", error);
    }
    option_sorter sorter = {source_root, clr_must(json_array()), folders, false};
    if (json_is_string(options.json))
        sort_words(&sorter, json_string_value(options.json));
    for (size_t i = 0; i < json_array_size(options.json); i++)
        sort_words(&sorter, json_string_value(json_array_get(options.json, i)));
    json_object_set_new(unit->json, "options", sorter.kept);
    if (sorter.wants_folder)
        return clr_place_fail(&options, error, "-I needs a folder after it");
    if (json_array_size(folders) > MAX_FOLDERS)
        return clr_place_fail(&options, error, "has more than %d include folders", MAX_FOLDERS);
    return CLREC_OK;
}

static clrec_status list_folders(const clr_source_root *source_root, const clr_place *root,
                                 json_t *folders, clrec_error *error)
{
    clr_place list = clr_place_member(root, "include_dirs");
    size_t count;
    CLR_TRY(clr_place_list(&list, MAX_FOLDERS, &count, error));
    for (size_t i = 0; i < count; i++) {
        clr_place item = clr_place_item(&list, i);
        if (!json_is_string(item.json))
            return clr_place_wants(&item, "a folder's path", error);
        if (!is_folder(source_root, json_string_value(item.json)))
            return clr_place_fail(&item, error,
                                  "there is no folder %s (paths start at the spec's folder)",
                                  json_string_value(item.json));
        json_array_append(folders, item.json);
    }
    json_object_del(root->json, "include_dirs");
    return take_folders(source_root, root, folders, error);
}

static clrec_status inline_source(const clr_includes *includes, const clr_place *unit,
                                  clrec_error *error)
{
    clr_place source = clr_place_member(unit, "source");
    if (!json_is_string(source.json))
        return CLREC_OK;
    clr_text text = {0};
    clrec_status status =
        clr_includes_inline(includes, json_string_value(source.json), &text, error);
    if (status == CLREC_OK)
        json_object_set_new(unit->json, "source",
                            clr_must(json_pack("{s:o}", "text", clr_json_text(text.data))));
    else
        clr_place_prefix(&source, error);
    clr_text_free(&text);
    return status;
}

/* The names of the macros that the spec can define, among other text. */
static char *macro_names(const json_t *spec)
{
    json_t *parts =
        clr_must(json_pack("[O?O?O?O?]", json_object_get(spec, "params"),
                           json_object_get(spec, "defines"), json_object_get(spec, "options"),
                           json_object_get(json_object_get(spec, "reference"), "options")));
    char *text = clr_must(json_dumps(parts, JSON_COMPACT));
    json_decref(parts);
    return text;
}

clrec_status clr_gather_sources(const clr_source_root *source_root, json_t *spec,
                                clrec_error *error)
{
    clr_place root = {.json = spec};
    clr_place reference = clr_place_member(&root, "reference");
    json_t *folders = clr_must(json_array());
    json_t *reference_folders = clr_must(json_array());
    json_t *tagged = clr_must(json_object());
    char *predefined = macro_names(spec);
    clrec_status status = list_folders(source_root, &root, folders, error);
    if (status == CLREC_OK)
        status = take_folders(source_root, &reference, reference_folders, error);
    /* With folders of its own, the same file may become another text. */
    if (json_array_size(reference_folders) && !json_object_get(reference.json, "source"))
        json_object_set(reference.json, "source", json_object_get(spec, "source"));
    json_array_extend(reference_folders, folders);
    clr_includes includes = {source_root, folders, predefined, spec, tagged};
    if (status == CLREC_OK)
        status = inline_source(&includes, &root, error);
    includes.folders = reference_folders;
    if (status == CLREC_OK)
        status = inline_source(&includes, &reference, error);
    if (status == CLREC_OK)
        status = clr_given_tag(&root, tagged, error);
    json_decref(tagged);
    free(predefined);
    json_decref(folders);
    json_decref(reference_folders);
    return status;
}
