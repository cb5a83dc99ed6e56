#include "support/source/gather_sources.h"
#include "records/base/json.h"
#include "records/op/json_node.h"
#include "support/source/includes.h"
#include "support/source/spec_macros.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FOLDERS = 256 };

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

/* A new string without the quotes and backslashes, or NULL if memory ran out. */
static json_t *unquoted(const char *word, size_t length)
{
    clr_text name = {0};
    bool quoted = length > 1 && (*word == '"' || *word == '\'') && word[length - 1] == *word;
    for (size_t i = quoted; i < length - quoted; i++)
        if (word[i] != '\\' || word[i + 1] != ' ')
            clr_text_append(&name, word + i, 1);
    json_t *result = name.failed ? NULL : json_string(clr_text_string(&name));
    clr_text_free(&name);
    return result;
}

typedef struct option_sorter {
    const clr_source_root *source_root;
    json_t *other_options, *folders;
    bool wants_folder; /* the last word was -I alone */
    bool wants_macro;  /* or -D alone */
    bool out_of_memory;
} option_sorter;

/*
 * The length of the definition NAME=VALUE at `text`, with the further words of a value such as
 * `unsigned int`. It ends before the next option, which cannot begin inside brackets.
 */
static size_t definition_length(const char *text)
{
    size_t length = word_length(text);
    for (;;) {
        const char *next = text + length + strspn(text + length, " \t\n");
        int depth = 0;
        for (size_t i = 0; i < length; i++)
            depth += (text[i] == '(') - (text[i] == ')');
        bool is_option = *next == '-' && (next[1] == '-' || isalpha((unsigned char)next[1]));
        if (!*next || (is_option && depth <= 0))
            return length;
        length = (size_t)(next - text) + word_length(next);
    }
}

/* Keeps the option at `at`, and returns its length. A macro's value with spaces gets quotes. */
static size_t keep_option(option_sorter *sorter, const char *at, bool is_entry)
{
    size_t length = word_length(at), name = strcspn(at, "=");
    bool defines = is_entry && name < length && (sorter->wants_macro || strncmp(at, "-D", 2) == 0);
    size_t whole = defines ? definition_length(at) : length;
    bool needs_quotes = whole > length && !memchr(at, '"', whole);
    json_t *option = needs_quotes ? json_sprintf("%.*s=\"%.*s\"", (int)name, at,
                                                 (int)(whole - name - 1), at + name + 1)
                                  : json_stringn(at, length);
    sorter->wants_macro = length == 2 && strncmp(at, "-D", 2) == 0;
    sorter->out_of_memory |= json_array_append_new(sorter->other_options, option) != 0;
    return needs_quotes ? whole : length;
}

/* `is_entry` says that the text is one entry of a list, and not a whole command line. */
static void sort_words(option_sorter *sorter, const char *at, bool is_entry)
{
    for (size_t length; *(at += strspn(at, " \t\n")); at += length) {
        length = word_length(at);
        if (!sorter->wants_folder && strncmp(at, "-I", 2) == 0) {
            sorter->wants_folder = true;
            length = 2;
        } else if (sorter->wants_folder) {
            sorter->wants_folder = false;
            /* A list's entry may be one path with spaces and no quotes. */
            clrec_status whole = clr_source_root_find(sorter->source_root, at, true, NULL);
            length = whole == CLREC_OK ? strlen(at) : length;
            sorter->out_of_memory |=
                whole == CLREC_NO_MEMORY ||
                json_array_append_new(sorter->folders, unquoted(at, length)) != 0;
        } else {
            length = keep_option(sorter, at, is_entry);
        }
    }
}

/* Moves the folders of -I out of the unit's options: they mean nothing on another machine. */
static clrec_status take_folders(const clr_source_root *source_root, const clr_json_node *unit,
                                 json_t *folders, clrec_error *error)
{
    clr_json_node options = clr_json_node_member(unit, "options");
    if (!json_is_string(options.json) && !json_is_array(options.json))
        return CLREC_OK;
    for (size_t i = 0; i < json_array_size(options.json); i++) {
        clr_json_node item = clr_json_node_item(&options, i);
        if (!json_is_string(item.json))
            return clr_json_node_expected(&item, "a string", error);
    }
    option_sorter sorter = {source_root, json_array(), folders, false, false, false};
    if (json_is_string(options.json))
        sort_words(&sorter, json_string_value(options.json), false);
    for (size_t i = 0; i < json_array_size(options.json); i++)
        sort_words(&sorter, json_string_value(json_array_get(options.json, i)), true);
    if (json_object_set_new(unit->json, "options", sorter.other_options) != 0 ||
        sorter.out_of_memory)
        return clr_fail_memory(error);
    if (sorter.wants_folder)
        return clr_json_node_fail(&options, error, "-I needs a folder after it");
    if (json_array_size(folders) > MAX_FOLDERS)
        return clr_json_node_fail(&options, error, "has more than %d include folders", MAX_FOLDERS);
    return CLREC_OK;
}

static clrec_status list_folders(const clr_source_root *source_root, const clr_json_node *root,
                                 json_t *folders, clrec_error *error)
{
    clr_json_node list = clr_json_node_member(root, "include_dirs");
    size_t count;
    CLR_TRY(clr_json_node_list(&list, MAX_FOLDERS, &count, error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node item = clr_json_node_item(&list, i);
        if (!json_is_string(item.json))
            return clr_json_node_expected(&item, "a folder's path", error);
        clrec_status found =
            clr_source_root_find(source_root, json_string_value(item.json), true, NULL);
        if (found == CLREC_NOT_FOUND)
            return clr_json_node_fail(&item, error,
                                      "there is no folder %s (paths start at the spec's folder)",
                                      json_string_value(item.json));
        if (found != CLREC_OK || json_array_append(folders, item.json) != 0)
            return clr_fail_memory(error);
    }
    json_object_del(root->json, "include_dirs");
    return take_folders(source_root, root, folders, error);
}

static clrec_status inline_source(const clr_includes *includes, const clr_json_node *unit,
                                  clrec_error *error)
{
    clr_json_node source = clr_json_node_member(unit, "source");
    if (!json_is_string(source.json))
        return CLREC_OK;
    clr_text text = {0};
    clrec_status status =
        clr_includes_inline(includes, json_string_value(source.json), &text, error);
    if (status != CLREC_OK)
        clr_json_node_prefix_error(&source, error);
    else if (json_object_set_new(unit->json, "source",
                                 json_pack("{s:o}", "text", clr_json_text(text.data))) != 0)
        status = clr_fail_memory(error);
    clr_text_free(&text);
    return status;
}

static int append_json(const char *bytes, size_t size, void *text)
{
    clr_text_append(text, bytes, size);
    return 0;
}

/*
 * A text that contains the name of every macro that the spec can define, or NULL if memory ran out.
 * json_dumps would not do: it can drop a key when an allocation fails.
 */
static char *macro_names(const json_t *spec)
{
    json_t *parts = json_pack("[O?O?O?O?]", json_object_get(spec, "params"),
                              json_object_get(spec, "defines"), json_object_get(spec, "options"),
                              json_object_get(json_object_get(spec, "reference"), "options"));
    clr_text text = {0};
    if (!parts || json_dump_callback(parts, append_json, &text, JSON_COMPACT) != 0)
        text.failed = true;
    json_decref(parts);
    return clr_text_take(&text);
}

static clrec_status gather(clr_includes *includes, const clr_json_node *root, json_t *folders,
                           json_t *reference_folders, clrec_error *error)
{
    clr_json_node reference = clr_json_node_member(root, "reference");
    CLR_TRY(list_folders(includes->source_root, root, folders, error));
    CLR_TRY(take_folders(includes->source_root, &reference, reference_folders, error));
    /* A reference with include folders of its own needs its own copy of the source. */
    json_t *source = json_object_get(root->json, "source");
    if (source && json_array_size(reference_folders) &&
        !json_object_get(reference.json, "source") &&
        json_object_set(reference.json, "source", source) != 0)
        return clr_fail_memory(error);
    if (json_array_extend(reference_folders, folders) != 0)
        return clr_fail_memory(error);
    includes->folders = folders;
    CLR_TRY(inline_source(includes, root, error));
    includes->folders = reference_folders;
    CLR_TRY(inline_source(includes, &reference, error));
    return clr_spec_macros_tag(root, includes->tagged, error);
}

clrec_status clr_gather_sources(const clr_source_root *source_root, json_t *spec,
                                clrec_error *error)
{
    json_t *folders = json_array(), *reference_folders = json_array(), *tagged = json_object();
    char *predefined = macro_names(spec);
    clr_includes includes = {source_root, NULL, predefined, spec, tagged};
    clrec_status status =
        folders && reference_folders && tagged && predefined
            ? gather(&includes, &(clr_json_node){.json = spec}, folders, reference_folders, error)
            : clr_fail_memory(error);
    free(predefined);
    json_decref(tagged);
    json_decref(reference_folders);
    json_decref(folders);
    return status;
}
