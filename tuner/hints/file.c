#include "tuner/hints/file.h"

#include "records/base/file.h"
#include "records/base/json.h"
#include "records/op/json_node.h"
#include "support/text/user_json.h"

enum { FORMAT = 1 };

static const char *const FILE_KEYS[] = {"$schema", "format", "hints", NULL};
static const char *const VARIANT_KEYS[] = {"params", "time_ns", NULL};
static const char *const ENTRY_KEYS[] = {"name",  "device",   "vendor", "note",
                                         "shape", "variants", NULL};
enum { TEXT_KEYS = 4 }; /* the first of an entry's keys, whose values are strings */

static clrec_status check_variant(const clr_json_node *variant, bool is_timed, clrec_error *error)
{
    CLR_TRY(clr_json_node_check_keys(variant, "a hinted variant", VARIANT_KEYS, error));
    clr_json_node params = clr_json_node_member(variant, "params");
    clr_json_node time = clr_json_node_member(variant, "time_ns");
    if (!json_is_object(params.json))
        return clr_json_node_expected(&params, "an object", error);
    if (is_timed != (time.json != NULL))
        return clr_json_node_fail(variant, error,
                                  "give \"time_ns\" for all of an entry's variants, or for none");
    if (is_timed && json_number_value(time.json) <= 0)
        return clr_json_node_expected(&time, "a positive number", error);
    return CLREC_OK;
}

static clrec_status check_entry(const clr_json_node *entry, clrec_error *error)
{
    CLR_TRY(clr_json_node_check_keys(entry, "an entry of hints", ENTRY_KEYS, error));
    for (size_t i = 0; i < TEXT_KEYS; i++) {
        clr_json_node text = clr_json_node_member(entry, ENTRY_KEYS[i]);
        if (text.json && !json_is_string(text.json))
            return clr_json_node_expected(&text, "a string", error);
    }
    clr_json_node shape = clr_json_node_member(entry, "shape");
    clr_json_node variants = clr_json_node_member(entry, "variants");
    if (shape.json && !json_is_object(shape.json))
        return clr_json_node_expected(&shape, "an object", error);
    if (!json_is_array(variants.json))
        return clr_json_node_expected(&variants, "a list", error);
    clr_json_node first = clr_json_node_item(&variants, 0);
    bool is_timed = clr_json_node_member(&first, "time_ns").json != NULL;
    for (size_t i = 0; i < json_array_size(variants.json); i++) {
        clr_json_node variant = clr_json_node_item(&variants, i);
        CLR_TRY(check_variant(&variant, is_timed, error));
    }
    return CLREC_OK;
}

static clrec_status check_file(const clr_json_node *root, clrec_error *error)
{
    clr_json_node format = clr_json_node_member(root, "format");
    clr_json_node entries = clr_json_node_member(root, "hints");
    if (json_integer_value(format.json) > FORMAT)
        return clr_json_node_fail(
            &format, error, "this release reads hints of format %d; use a later release", FORMAT);
    if (!json_is_array(entries.json))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "it has no list of \"hints\"; `clrecords export --format hints` makes one");
    if (json_integer_value(format.json) != FORMAT)
        return clr_json_node_fail(&format, error, "must be the number %d", FORMAT);
    CLR_TRY(clr_json_node_check_keys(root, "a file of hints", FILE_KEYS, error));
    for (size_t i = 0; i < json_array_size(entries.json); i++) {
        clr_json_node entry = clr_json_node_item(&entries, i);
        CLR_TRY(check_entry(&entry, error));
    }
    return CLREC_OK;
}

clrec_status clr_hints_parse(const char *path, clr_text *bytes, json_t *entries, clrec_error *error)
{
    clr_user_json *file;
    CLR_TRY(clr_user_json_parse(path, bytes, &file, error));
    clrec_status status = check_file(&(clr_json_node){.json = file->root}, error);
    if (status == CLREC_OK)
        json_array_extend(entries, json_object_get(file->root, "hints"));
    else
        clr_user_json_locate(file, error);
    clr_user_json_destroy(file);
    return status;
}

clrec_status clr_hints_read(const json_t *paths, json_t *entries, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < json_array_size(paths) && status == CLREC_OK; i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        clr_text bytes = {0};
        status = clr_file_read(path, CLR_MAX_JSON_BYTES, &bytes, error);
        if (status == CLREC_OK)
            status = clr_hints_parse(path, &bytes, entries, error);
        else
            status = error->status = CLREC_BAD_INPUT;
        clr_text_free(&bytes);
    }
    return status;
}
