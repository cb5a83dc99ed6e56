#include "records/store/layout.h"

#include <stdio.h>
#include <string.h>

#define HEX "0123456789abcdef"
#define LOWER "abcdefghijklmnopqrstuvwxyz0123456789_"
#define WORD LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

const char *const clr_store_areas[] = {"blobs",      "operations", "binaries",  "trials",
                                       "superseded", "records",    "selectors", NULL};

typedef struct slug {
    char text[48];
} slug;

/*
 * A folder name: a readable part, and a hash that keeps apart names that differ only in case or
 * punctuation.
 */
static slug slug_of(const char *name)
{
    slug result = {{0}};
    size_t length = 0;
    for (; name[length] && length < 32; length++) {
        char c = name[length];
        if (c >= 'A' && c <= 'Z')
            c = (char)(c - 'A' + 'a');
        result.text[length] = (char)(strchr(LOWER, c) ? c : '_');
    }
    result.text[length] = '-';
    memcpy(result.text + length + 1, clr_digest_of(name, strlen(name)).hex, 12);
    return result;
}

const char *clr_json_next_key(const json_t *object, const char *previous)
{
    const char *least = NULL;
    json_t *members = (json_t *)object;
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const char *key = json_object_iter_key(at);
        if ((!previous || strcmp(key, previous) > 0) && (!least || strcmp(key, least) < 0))
            least = key;
    }
    return least;
}

/* "k-64.m-32." for a short shape of integers. False for any other. */
static bool spell_shape(const json_t *shape, char spelled[CLR_MAX_SHAPE_IN_NAME + 1])
{
    size_t used = 0;
    for (const char *key = NULL; (key = clr_json_next_key(shape, key));) {
        const json_t *value = json_object_get(shape, key);
        if (!json_is_integer(value) || !*key || key[strspn(key, WORD)])
            return false;
        used += (size_t)snprintf(spelled + used, CLR_MAX_SHAPE_IN_NAME + 1 - used, "%s-%lld.", key,
                                 (long long)json_integer_value(value));
        if (used > CLR_MAX_SHAPE_IN_NAME)
            return false;
    }
    return used > 0;
}

/* A NULL shape has the key of the empty one. */
static clr_digest shape_key(const json_t *shape)
{
    return clr_digest_of_json("shape", json_object_size(shape) ? shape : NULL);
}

static clr_path folder_of(const char *area, const char *name, const clr_digest *model_key)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "%s%s%s%s%.16s", area, name ? "/" : "",
             name ? slug_of(name).text : "", name && model_key ? "/" : "",
             name && model_key ? model_key->hex : "");
    return path;
}

clr_path clr_path_of_records(const char *name, const clr_digest *model_key)
{
    return folder_of("records", name, model_key);
}

clr_path clr_path_of_selectors(const char *name, const clr_digest *model_key)
{
    return folder_of("selectors", name, model_key);
}

clr_path clr_path_of_selector(const char *name, const clr_digest *model_key, const json_t *range)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "selectors/%s/%.16s/%.16s.json", slug_of(name).text,
             model_key->hex, clr_digest_of_json("range", range).hex);
    return path;
}

clr_path clr_path_of_record(const char *name, const clr_digest *model_key, const json_t *shape)
{
    char spelled[CLR_MAX_SHAPE_IN_NAME + 1];
    bool plain = spell_shape(shape, spelled);
    clr_path path;
    snprintf(path.text, sizeof path.text, "records/%s/%.16s/%s%.*s.json", slug_of(name).text,
             model_key->hex, plain ? spelled : "", plain ? 8 : 24, shape_key(shape).hex);
    return path;
}

clr_path clr_path_of_superseded(const clr_record *record)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "superseded/%s/%.16s/%.24s-%.16s.json",
             slug_of(record->name).text, record->identity.model_key.hex,
             shape_key(record->shape).hex, record->op_key.hex);
    return path;
}

clr_path clr_path_of_journals(const char *name)
{
    clr_path path = {"trials"};
    if (name)
        snprintf(path.text, sizeof path.text, "trials/%s", slug_of(name).text);
    return path;
}

clr_path clr_path_of_document(const clr_digest *document)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "operations/%.32s.json", document->hex);
    return path;
}

clr_path clr_path_of_blob(const clr_digest *blob)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "blobs/%s.bin", blob->hex);
    return path;
}

clr_path clr_path_of_binaries(const clr_digest *key)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "binaries/%.32s", key->hex);
    return path;
}

static clr_path binary_file(const clr_binary *binary, const char *extension)
{
    clr_path path;
    snprintf(path.text, sizeof path.text, "binaries/%.32s/%.16s.%s", binary->key.hex,
             binary->sha256.hex, extension);
    return path;
}

clr_path clr_path_of_clbin(const clr_binary *binary)
{
    return binary_file(binary, "clbin");
}

clr_path clr_path_of_binary_info(const clr_binary *binary)
{
    return binary_file(binary, "json");
}

/* In a pattern, # is a run of hexadecimal digits, @ one of a slug's letters, and * any name. */
static bool matches(const char *path, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (*pattern == '*') {
            size_t length = strlen(path), tail = strlen(pattern + 1);
            return !strchr(path, '/') && length > tail &&
                   !strcmp(path + length - tail, pattern + 1);
        }
        size_t run = *pattern == '#'   ? strspn(path, HEX)
                     : *pattern == '@' ? strspn(path, LOWER)
                                       : (size_t)(*pattern == *path);
        if (*pattern == '#' ? run < 8 : !run && *pattern != '@')
            return false;
        path += run;
    }
    return !*path;
}

/* Runs for thousands of files in one look-up, so it avoids branching on each digit. */
bool clr_is_record_name(const char *name)
{
    size_t length = strlen(name);
    if (length < CLR_RECORD_SUFFIX_LENGTH || name[0] == '.' || memchr(name, '/', length))
        return false;
    const unsigned char *ending = (const unsigned char *)name + length - CLR_RECORD_SUFFIX_LENGTH;
    unsigned digits = 0;
    for (size_t i = 0; i < 8; i++)
        digits += ((unsigned)(ending[i] - '0') < 10) | ((unsigned)(ending[i] - 'a') < 6);
    return digits == 8 && memcmp(ending + 8, ".json", 5) == 0;
}

static bool is_temporary(const char *name)
{
    size_t length = strspn(name, HEX "-");
    return length >= 12 && strcmp(name + length, CLR_TEMPORARY_SUFFIX) == 0;
}

clr_file_kind clr_path_kind(const char *path)
{
    static const struct {
        const char *pattern;
        clr_file_kind kind;
    } kinds[] = {
        {"records/@-#/#/*.json", CLR_FILE_RECORD},
        {"superseded/@-#/#/#-#.json", CLR_FILE_SUPERSEDED},
        {"selectors/@-#/#/#.json", CLR_FILE_SELECTOR},
        {"trials/@-#/*.jsonl", CLR_FILE_JOURNAL},
        {"binaries/#/#.json", CLR_FILE_BINARY_INFO},
        {"binaries/#/#.clbin", CLR_FILE_CLBIN},
        {"operations/#.json", CLR_FILE_DOCUMENT},
        {"blobs/#.bin", CLR_FILE_BLOB},
        {"records/@-#", CLR_FILE_FOLDER},
        {"records/@-#/#", CLR_FILE_FOLDER},
        {"superseded/@-#", CLR_FILE_FOLDER},
        {"superseded/@-#/#", CLR_FILE_FOLDER},
        {"selectors/@-#", CLR_FILE_FOLDER},
        {"selectors/@-#/#", CLR_FILE_FOLDER},
        {"trials/@-#", CLR_FILE_FOLDER},
        {"binaries/#", CLR_FILE_FOLDER},
    };
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (is_temporary(name))
        return CLR_FILE_TEMPORARY;
    for (size_t i = 0; i < CLR_COUNT(kinds); i++)
        if (matches(path, kinds[i].pattern) &&
            (kinds[i].kind != CLR_FILE_RECORD || clr_is_record_name(name)))
            return kinds[i].kind;
    return CLR_FILE_FOREIGN;
}
