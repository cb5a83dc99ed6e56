#include "records/op/json_node.h"

#include <string.h>

clr_json_node clr_json_node_member(const clr_json_node *object, const char *key)
{
    json_t *member = json_object_get(object->json, key);
    return (clr_json_node){json_is_null(member) ? NULL : member, object, key, 0};
}

clr_json_node clr_json_node_item(const clr_json_node *list, size_t index)
{
    return (clr_json_node){json_array_get(list->json, index), list, NULL, index};
}

void clr_json_node_print_path(clr_text *out, const clr_json_node *node)
{
    if (!node->parent)
        return;
    clr_json_node_print_path(out, node->parent);
    if (node->key)
        clr_text_printf(out, "%s%.200s", node->parent->parent ? "." : "", node->key);
    else
        clr_text_printf(out, "[%zu]", node->index);
}

void clr_json_node_prefix_error(const clr_json_node *node, clrec_error *error)
{
    clr_text path = {0};
    clr_json_node_print_path(&path, node);
    if (path.size)
        clr_error_prefix(error, "%s", path.data);
    clr_text_free(&path);
}

void clr_json_node_set_expected(const clr_json_node *node, const char *wanted, clrec_error *error)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    if (!node->json)
        clr_error_set(error, CLREC_BAD_INPUT, "is missing; give %s", wanted);
    else if (json_is_string(node->json))
        clr_error_set(error, CLREC_BAD_INPUT, "must be %s, not \"%.80s\"", wanted,
                      json_string_value(node->json));
    else
        clr_error_set(error, CLREC_BAD_INPUT, "must be %s, not %s", wanted,
                      kinds[json_typeof(node->json)]);
    clr_json_node_prefix_error(node, error);
}

void clr_suggest(clr_text *out, const char *word, const char *const *known, size_t count,
                 const char *listing)
{
    const char *closest = clr_closest_word(word, known, count);
    if (closest) {
        clr_text_printf(out, "; did you mean \"%s\"?", closest);
        return;
    }
    if (count)
        clr_text_printf(out, "; %s", listing);
    for (size_t i = 0; i < count; i++)
        clr_text_printf(out, "%s %s", i ? "," : "", known[i]);
}

clrec_status clr_json_node_check_keys(const clr_json_node *node, const char *what,
                                      const char *const *keys, clrec_error *error)
{
    if (!json_is_object(node->json))
        return clr_json_node_expected(node, "an object", error);
    const char *key;
    json_t *value;
    json_object_foreach (node->json, key, value) {
        size_t at = 0;
        while (keys[at] && strcmp(keys[at], key) != 0)
            at++;
        if (keys[at])
            continue;
        clr_text hint = {0};
        clr_suggest(&hint, key, keys, at, "its keys are");
        clr_json_node member = clr_json_node_member(node, key);
        clrec_status status =
            clr_json_node_fail(&member, error, "unknown key in %s%s", what, clr_text_string(&hint));
        clr_text_free(&hint);
        return status;
    }
    return CLREC_OK;
}

static clrec_status check_count(const clr_json_node *node, size_t max_count, size_t count,
                                clrec_error *error)
{
    if (count > max_count)
        return clr_json_node_fail(node, error, "has %zu entries, and the limit is %zu", count,
                                  max_count);
    return CLREC_OK;
}

clrec_status clr_json_node_list(const clr_json_node *node, size_t max_count, size_t *count,
                                clrec_error *error)
{
    *count = json_array_size(node->json);
    if (node->json && !json_is_array(node->json))
        return clr_json_node_expected(node, "a list", error);
    return check_count(node, max_count, *count, error);
}

clrec_status clr_json_node_object(const clr_json_node *node, size_t max_count, size_t *count,
                                  clrec_error *error)
{
    *count = json_object_size(node->json);
    if (node->json && !json_is_object(node->json))
        return clr_json_node_expected(node, "an object", error);
    return check_count(node, max_count, *count, error);
}

clrec_status clr_json_node_enum(const clr_json_node *node, const clr_enum_name *words,
                                unsigned *value, clrec_error *error)
{
    if (!node->json)
        return CLREC_OK;
    const char *given = json_string_value(node->json);
    if (!given)
        return clr_json_node_expected(node, "a string", error);
    const char *names[32];
    size_t count = 0;
    for (; count < CLR_COUNT(names) && words[count].name; count++) {
        names[count] = words[count].name;
        if (strcmp(names[count], given) == 0) {
            *value = words[count].value;
            return CLREC_OK;
        }
    }
    clr_text hint = {0};
    clr_suggest(&hint, given, names, count, "use one of");
    clrec_status status =
        clr_json_node_fail(node, error, "\"%.80s\" is not known%s", given, clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}

const char *clr_enum_name_of(const clr_enum_name *words, unsigned value)
{
    while (words->name && words->value != value)
        words++;
    return words->name;
}
