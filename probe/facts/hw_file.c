#include "probe/facts/hw_file.h"

#include "probe/facts/matrix.h"
#include "records/base/json.h"
#include "records/op/json_node.h"
#include "support/base/alloc.h"
#include "support/base/embedded.h"
#include "support/text/user_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const clr_embedded_file clr_hw_schema_files[];

/* Scripts and spreadsheets write 32 as 32.0. */
static bool is_whole(const json_t *value)
{
    double number = json_number_value(value);
    return json_is_integer(value) ||
           (json_is_real(value) && number == floor(number) && fabs(number) <= 0x1p53);
}

static bool has_type(const json_t *value, const char *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",  [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",  [JSON_NULL] = "null"};
    return strcmp(type, "integer") == 0 ? is_whole(value)
                                        : strcmp(type, names[json_typeof(value)]) == 0;
}

/* A rule's "type" is one name or a list of them. NULL past the last. */
static const char *type_at(const json_t *rule, size_t index)
{
    const json_t *types = json_object_get(rule, "type");
    return json_string_value(json_is_array(types) ? json_array_get(types, index)
                             : index              ? NULL
                                                  : types);
}

static clrec_status check_type(const clr_json_node *node, const json_t *rule, clrec_error *error)
{
    bool fits = !type_at(rule, 0);
    for (size_t i = 0; type_at(rule, i); i++)
        fits |= has_type(node->json, type_at(rule, i));
    if (!fits)
        return clr_json_node_fail(node, error, "must be a JSON %s", type_at(rule, 0));
    const json_t *minimum = json_object_get(rule, "minimum");
    if (minimum && json_is_number(node->json) &&
        json_number_value(node->json) < json_number_value(minimum))
        return clr_json_node_fail(node, error, "must be at least %g", json_number_value(minimum));
    return CLREC_OK;
}

static clrec_status check_choice(const clr_json_node *node, const json_t *choices,
                                 clrec_error *error)
{
    clr_text listing = {0};
    bool fits = !choices;
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const json_t *choice = json_array_get(choices, i);
        char *text = clr_must(json_dumps(choice, JSON_ENCODE_ANY));
        fits |= json_equal(choice, node->json);
        clr_text_printf(&listing, "%s%s", i ? ", " : "", text);
        free(text);
    }
    clrec_status status =
        fits ? CLREC_OK
             : clr_json_node_fail(node, error, "must be one of %s", clr_text_string(&listing));
    clr_text_free(&listing);
    return status;
}

/* An unknown key may be the user's own, unless it looks like one that the object lacks. */
static clrec_status check_spelling(const clr_json_node *member, json_t *known, clrec_error *error)
{
    const char *key;
    json_t *rule;
    json_object_foreach (known, key, rule)
        if (!json_object_get(member->parent->json, key) && clr_closest_word(member->key, &key, 1))
            return clr_json_node_fail(member, error, "unknown key; did you mean \"%s\"?", key);
    return CLREC_OK;
}

static const json_t *resolve(const json_t *schema, const json_t *rule)
{
    const char *name = strrchr(clr_json_string(rule, "$ref", ""), '/');
    return name ? json_object_get(json_object_get(schema, "$defs"), name + 1) : rule;
}

static bool must_become_integer(const json_t *value, const json_t *rule)
{
    return json_is_real(value) && type_at(rule, 0) && strcmp(type_at(rule, 0), "integer") == 0;
}

/* Knows as much of JSON Schema as decides a value's meaning. `rule` may be NULL. */
static clrec_status check(const json_t *schema, const clr_json_node *node, const json_t *rule,
                          clrec_error *error)
{
    CLR_TRY(check_type(node, rule, error));
    CLR_TRY(check_choice(node, json_object_get(rule, "enum"), error));
    const json_t *item_rule = resolve(schema, json_object_get(rule, "items"));
    for (size_t i = 0; item_rule && i < json_array_size(node->json); i++) {
        clr_json_node item = clr_json_node_item(node, i);
        CLR_TRY(check(schema, &item, item_rule, error));
        if (must_become_integer(item.json, item_rule))
            json_array_set_new(node->json, i, json_integer(llround(json_real_value(item.json))));
    }
    json_t *known = json_object_get(rule, "properties");
    const char *key;
    json_t *value;
    json_object_foreach (node->json, key, value) {
        clr_json_node member = {.json = value, .parent = node, .key = key};
        const json_t *member_rule = resolve(schema, json_object_get(known, key));
        CLR_TRY(member_rule ? check(schema, &member, member_rule, error)
                            : check_spelling(&member, known, error));
        if (must_become_integer(value, member_rule))
            json_object_iter_set_new(node->json, json_object_key_to_iter(key),
                                     json_integer(llround(json_real_value(value))));
    }
    return CLREC_OK;
}

clrec_status clr_hw_file_read(const char *path, json_t **hw, clrec_error *error)
{
    *hw = NULL;
    clrec_status status = clr_user_json_load(path, hw, error);
    if (status == CLREC_NOT_FOUND)
        return error->status = CLREC_BAD_INPUT;
    CLR_TRY(status);
    if (clr_json_int(*hw, "format", 1) > 1)
        return clr_fail(error, CLREC_BAD_INPUT, "%s: a later release wrote this; upgrade", path);
    if (!json_object_get(*hw, "max_work_group_size") && !json_object_get(*hw, "device"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s does not describe a device; make it with `clprobe > hw.json`", path);
    json_t *schema = clr_must(json_loads(clr_hw_schema_files[0].data, 0, NULL));
    status = check(schema, &(clr_json_node){.json = *hw}, schema, error);
    json_decref(schema);
    if (status == CLREC_OK)
        clr_matrix_complete(*hw);
    else
        clr_error_prefix(error, "%s", path);
    return status;
}
