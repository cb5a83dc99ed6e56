#include "support/text/user_json.h"

#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/text/decode.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_VALUES = 300000 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static void prefix_position(const char *path, const char *text, size_t offset, clrec_error *error)
{
    size_t line = 1, column = 1;
    for (size_t at = 0; at < offset; at++) {
        line += text[at] == '\n';
        column = text[at] == '\n' ? 1 : column + !continues_character(text[at]);
    }
    clr_error_prefix(error, "%s:%zu:%zu", path, line, column);
}

/* The length of a JSON string with both its quotes. An unclosed one ends with its line. */
static size_t string_length(const char *string)
{
    size_t length = 1;
    while (string[length] && string[length] != '"' && string[length] != '\n')
        length += string[length] == '\\' && string[length + 1] ? 2 : 1;
    return length + (string[length] == '"');
}

/* The length of the comment or the unusual space at `at`: 0 for none, SIZE_MAX if it never ends. */
static size_t blank_length(const char *at)
{
    static const char *const spaces[] = {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF", "\f"};
    if (*at == '#' || (at[0] == '/' && at[1] == '/'))
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : SIZE_MAX;
    }
    for (size_t i = 0; i < CLR_COUNT(spaces); i++)
        if (*at == *spaces[i] && strncmp(at, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static void append_blanks(clr_text *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!continues_character(text[i]))
            clr_text_add(out, text[i] == '\n' ? "\n" : " ");
}

/* Blanks comments and trailing commas out, and enforces the limits. On failure `out` ends there. */
static clrec_status make_strict(const char *at, clr_text *out, clrec_error *error)
{
    size_t depth = 0, values = 0, comma = 0;
    char last = 0;
    for (size_t length; *at && !out->failed; at += length) {
        length = strchr(" \t\n", *at) ? 1 : blank_length(at);
        if (length == SIZE_MAX)
            return clr_fail(error, CLREC_BAD_INPUT, "this comment is not closed with */");
        if (length) {
            append_blanks(out, at, length);
            continue;
        }
        bool opens = *at == '[' || *at == '{';
        bool closes = *at == ']' || *at == '}';
        if (opens && ++depth > MAX_DEPTH)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "brackets are nested deeper than the limit of %d", MAX_DEPTH);
        if ((opens || *at == ',') && ++values > MAX_VALUES)
            return clr_fail(error, CLREC_BAD_INPUT, "the file has more than the limit of %d values",
                            MAX_VALUES);
        depth -= closes && depth;
        if (closes && comma)
            out->data[comma] = ' ';
        comma = *at == ',' && !strchr("[{,:", last) ? out->size : 0;
        last = *at;
        length = *at == '"' ? string_length(at) : 1;
        clr_text_append(out, at, length);
    }
    if (out->failed)
        return clr_fail_memory(error);
    return last ? CLREC_OK : clr_fail(error, CLREC_BAD_INPUT, "the file is empty");
}

/* Steps through strict JSON from one key or list item to the next, knowing the path to it. */
typedef struct walker {
    const char *at;
    bool at_entry; /* the next token begins a member or an item */
    clr_text path;
    size_t depth;
    struct {
        size_t path_size, items;
        bool list;
    } open[MAX_DEPTH + 1];
} walker;

static const char *enter(walker *walk)
{
    walk->at_entry = false;
    walk->path.size = walk->open[walk->depth].path_size;
    size_t length = *walk->at == '"' ? string_length(walk->at) : 0;
    if (walk->open[walk->depth].list)
        clr_text_printf(&walk->path, "[%zu]", walk->open[walk->depth].items++);
    else
        clr_text_printf(&walk->path, "%s%.*s", walk->depth > 1 ? "." : "",
                        length < 2 ? 0 : (int)length - 2, walk->at + 1);
    return walk->at;
}

static const char *next_entry(walker *walk)
{
    for (; *walk->at; walk->at += *walk->at == '"' ? string_length(walk->at) : 1) {
        char c = *walk->at;
        if (c == ']' || c == '}') {
            walk->depth -= walk->depth > 0;
            walk->at_entry = false;
        } else if (walk->at_entry && c != ' ' && c != '\n') {
            return enter(walk);
        } else if ((c == '[' || c == '{') && walk->depth < MAX_DEPTH) {
            walk->depth++;
            walk->open[walk->depth].path_size = walk->path.size;
            walk->open[walk->depth].items = 0;
            walk->open[walk->depth].list = c == '[';
            walk->at_entry = true;
        } else if (c == ',') {
            walk->at_entry = true;
        }
    }
    return NULL;
}

static bool begins_with_place(const char *message, const char *path, size_t length)
{
    return length && strncmp(message, path, length) == 0 && message[length] &&
           strchr(":.[", message[length]);
}

/* The entry with the longest path that begins the message, or NULL. */
static const char *find_place(const clr_user_json *file, const char *message)
{
    walker walk = {.at = clr_text_string(&file->text)};
    const char *best = NULL;
    size_t longest = 0;
    for (const char *entry; (entry = next_entry(&walk)) != NULL;) {
        if (walk.path.size > longest &&
            begins_with_place(message, walk.path.data, walk.path.size)) {
            best = entry;
            longest = walk.path.size;
        }
    }
    clr_text_free(&walk.path);
    return best;
}

/* The longest of the translation's places that begins the message, or NULL. */
static const char *find_translated(const clr_user_json *file, const char *message)
{
    const char *best = NULL, *place;
    json_t *origin;
    json_object_foreach (file->origins, place, origin)
        if (begins_with_place(message, place, strlen(place)) &&
            (!best || strlen(place) > strlen(best)))
            best = place;
    return best;
}

bool clr_user_json_has_place(const clr_user_json *file, const char *message)
{
    return find_translated(file, message) || find_place(file, message);
}

void clr_user_json_locate(const clr_user_json *file, clrec_error *error)
{
    if (!error)
        return;
    const char *translated = find_translated(file, error->message);
    const char *rest = strstr(error->message, ": ");
    if (translated && rest)
        clr_error_set(error, error->status, "%s%s",
                      json_string_value(json_object_get(file->origins, translated)), rest);
    const char *text = clr_text_string(&file->text);
    const char *entry = find_place(file, error->message);
    prefix_position(file->path, text, entry ? (size_t)(entry - text) : strspn(text, " \n"), error);
}

static const char *syntax_advice(const json_error_t *cause, const char *text, size_t offset)
{
    const char *near = strstr(cause->text, " near '");
    near = near ? near + strlen(" near '") : "";
    if (json_error_code(cause) == json_error_premature_end_of_input)
        return "; a bracket or a quote is not closed, or the file was cut short";
    if (json_error_code(cause) == json_error_numeric_overflow)
        return "; whole numbers must be under 2**63";
    if (*near == '\'' || strncmp(near, "\xE2\x80", 2) == 0)
        return "; JSON takes plain double quotes";
    if (strstr(cause->text, "invalid escape"))
        return "; write a backslash twice, or use / in a path";
    if (strstr(cause->text, "string or '}' expected"))
        return "; a key goes in double quotes";
    if (strstr(cause->text, "invalid token") && offset > strspn(text, " \n") + strlen(near))
        return "; put an expression in double quotes, and write true, false and null in lower case";
    if (strstr(cause->text, "'}' expected") || strstr(cause->text, "']' expected"))
        return "; is a comma missing before it?";
    return "";
}

static clrec_status explain_syntax(const clr_user_json *file, const json_error_t *cause,
                                   clrec_error *error)
{
    const char *text = clr_text_string(&file->text);
    size_t offset = cause->position > 0 ? (size_t)cause->position - 1 : 0;
    offset = offset < file->text.size ? offset : file->text.size;
    walker walk = {.at = text};
    clr_text path = {0};
    const char *last = text;
    for (const char *entry; (entry = next_entry(&walk)) != NULL && entry <= text + offset;) {
        clr_text_consume(&path, path.size);
        clr_text_append(&path, walk.path.data, walk.path.size < 300 ? walk.path.size : 300);
        last = entry;
    }
    if (json_error_code(cause) == json_error_duplicate_key) {
        clr_error_set(error, CLREC_BAD_INPUT, "%s: duplicate key; keep one of the two",
                      clr_text_string(&path));
        offset = (size_t)(last - text);
    } else {
        clr_error_set(error, CLREC_BAD_INPUT, "not valid JSON%s%s: %s%s", path.size ? " at " : "",
                      clr_text_string(&path), cause->text, syntax_advice(cause, text, offset));
    }
    prefix_position(file->path, text, offset, error);
    clr_text_free(&walk.path);
    clr_text_free(&path);
    return CLREC_BAD_INPUT;
}

static clrec_status parse(clr_user_json *file, clr_text *bytes, clrec_error *error)
{
    CLR_TRY(clr_decode_text(file->path, bytes, error));
    clrec_status status = make_strict(clr_text_string(bytes), &file->text, error);
    if (status != CLREC_OK) {
        prefix_position(file->path, clr_text_string(&file->text), file->text.size, error);
        return status;
    }
    json_error_t cause;
    file->root = json_loadb(file->text.data, file->text.size, JSON_REJECT_DUPLICATES, &cause);
    return file->root ? CLREC_OK : explain_syntax(file, &cause, error);
}

clrec_status clr_user_json_parse(const char *path, clr_text *bytes, clr_user_json **file,
                                 clrec_error *error)
{
    *file = clr_alloc(1, sizeof **file);
    (*file)->path = clr_must(strdup(path));
    clrec_status status = parse(*file, bytes, error);
    if (status != CLREC_OK) {
        clr_user_json_destroy(*file);
        *file = NULL;
    }
    return status;
}

void clr_user_json_destroy(clr_user_json *file)
{
    if (!file)
        return;
    free(file->path);
    clr_text_free(&file->text);
    json_decref(file->root);
    json_decref(file->origins);
    free(file);
}

clrec_status clr_user_json_load(const char *path, json_t **json, clrec_error *error)
{
    clr_text bytes = {0};
    clr_user_json *file = NULL;
    clrec_status status = clr_file_read(path, CLR_MAX_JSON_BYTES, &bytes, error);
    if (status == CLREC_OK)
        status = clr_user_json_parse(path, &bytes, &file, error);
    else if (status != CLREC_NO_MEMORY)
        status = clr_fail(error, CLREC_BAD_INPUT, "%s", error ? error->message : "");
    *json = file ? json_incref(file->root) : NULL;
    clr_user_json_destroy(file);
    clr_text_free(&bytes);
    return status;
}
