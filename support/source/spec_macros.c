#include "support/source/spec_macros.h"

#include "records/base/json.h"
#include "records/expr/expr.h"
#include "records/op/source.h"
#include "support/source/macro_expansion.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The most values tried for one name. A variant that includes by a later one fails to build. */
enum { MAX_VALUES = 256 };

static clrec_status no_names(void *context, const char *name, size_t *slot, clrec_error *error)
{
    (void)context;
    *slot = 0;
    return clr_fail(error, CLREC_NOT_FOUND, "%s", name);
}

/* In this file a false or NULL result means that memory ran out, unless a comment says more. */

/* *result is a new reference, or NULL if the expression is invalid or reads a variable. */
static bool constant_value(const char *text, json_t **result)
{
    clr_arena arena = {0};
    const clr_expr *expr;
    clr_value value;
    clrec_error ignored;
    clrec_status status =
        clr_expr_compile(text, &(clr_scope){no_names, NULL}, &arena, &expr, &ignored);
    if (status == CLREC_OK)
        status = clr_expr_eval(expr, NULL, &arena, &value, NULL);
    errno = 0; /* tells a failed allocation from a value that JSON cannot hold */
    *result = status == CLREC_OK ? clr_value_to_json(&value) : NULL;
    bool out_of_memory = status == CLREC_NO_MEMORY || (!*result && errno == ENOMEM);
    clr_arena_free(&arena);
    return !out_of_memory;
}

/* Skips a value that cannot be part of a file's name. */
static bool add_value(json_t *values, json_t *value)
{
    bool usable = json_is_string(value) || json_is_integer(value) || json_is_boolean(value);
    return !usable || json_array_size(values) >= MAX_VALUES ||
           json_array_append(values, value) == 0;
}

static bool add_values(json_t *values, json_t *declared, bool is_list)
{
    if (!is_list || !json_is_array(declared))
        return add_value(values, declared);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(declared); i++)
        ok = add_value(values, json_array_get(declared, i));
    return ok;
}

/* Adds an expression's value. If it reads variables, adds the literals in it instead. */
static bool add_results(json_t *values, const char *text, bool is_list)
{
    json_t *whole;
    bool ok = constant_value(text, &whole) && add_values(values, whole, is_list);
    for (size_t length; ok && !whole && (length = clr_source_token(&text)) != 0; text += length) {
        char *word = clr_format("%.*s", (int)length, text);
        json_t *part = NULL;
        ok = word && constant_value(word, &part) && add_value(values, part);
        json_decref(part);
        free(word);
    }
    json_decref(whole);
    return ok;
}

/* A new array of the values that the parameter or define `name` is known to take. */
static json_t *values_of(const json_t *spec, const char *name)
{
    json_t *values = json_array();
    json_t *param = json_object_get(json_object_get(spec, "params"), name);
    json_t *declared = param ? param : json_object_get(json_object_get(spec, "defines"), name);
    const json_t *reference = json_object_get(json_object_get(spec, "reference"), "params");
    bool ok = json_is_string(declared) ? add_results(values, json_string_value(declared), param)
                                       : add_values(values, declared, param);
    if (ok && add_value(values, json_object_get(reference, name)))
        return values;
    json_decref(values);
    return NULL;
}

/* The value as it would follow the name in a #define. The caller frees it. */
static char *definition_of(const json_t *value)
{
    if (json_is_string(value))
        return clr_format(" %s", json_string_value(value));
    return clr_format(" %lld", (long long)json_integer_value(value) + json_is_true(value));
}

/*
 * The definition that -DNAME=value or -DNAME(x)=value makes, without the quoting that was meant for
 * a shell. `rest` follows the name.
 */
static json_t *option_definition(const char *rest)
{
    clr_text definition = {0};
    size_t parameters = strcspn(rest, "=");
    const char *value = rest[parameters] ? rest + parameters + 1 : "1";
    clr_text_append(&definition, rest, parameters);
    size_t size = strlen(value);
    bool quoted = size > 1 && *value == '\'' && value[size - 1] == '\'';
    clr_text_add(&definition, " ");
    for (size_t i = quoted; i < size - quoted; i++)
        if (value[i] != '\\' || value[i + 1] != '"')
            clr_text_append(&definition, value + i, 1);
    json_t *result = definition.failed ? NULL : json_string(definition.data);
    clr_text_free(&definition);
    return result;
}

/* A new object with the last definition of each name in the unit's -D options. */
static json_t *option_definitions(const json_t *unit)
{
    json_t *definitions = json_object();
    const json_t *words = json_object_get(unit, "options");
    for (size_t i = 0; definitions && i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (strncmp(word, "-D", 2) != 0)
            continue;
        word = word[2] ? word + 2 : json_string_value(json_array_get(words, ++i));
        if (!word)
            break;
        size_t length = strcspn(word, "=(");
        char *name = clr_format("%.*s", (int)length, word);
        json_t *definition = option_definition(word + length);
        if (json_object_set_new(definitions, name, definition) != 0) {
            json_decref(definitions);
            definitions = NULL;
        }
        free(name);
    }
    return definitions;
}

static bool list_options(const json_t *unit, json_t *macros)
{
    json_t *definitions = option_definitions(unit), *definition;
    bool ok = definitions;
    const char *name;
    json_object_foreach (definitions, name, definition)
        ok = ok && clr_macros_add(macros, name, json_string_value(definition));
    json_decref(definitions);
    return ok;
}

static bool list_values(const json_t *spec, const char *group, json_t *macros)
{
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(spec, group), name, unused) {
        json_t *values = values_of(spec, name);
        bool ok = values;
        for (size_t i = 0; ok && i < json_array_size(values); i++) {
            char *definition = definition_of(json_array_get(values, i));
            ok = definition && clr_macros_add(macros, name, definition);
            free(definition);
        }
        json_decref(values);
        if (!ok)
            return false;
    }
    return true;
}

bool clr_spec_macros_list(const json_t *spec, json_t *macros)
{
    return list_values(spec, "params", macros) && list_values(spec, "defines", macros) &&
           list_options(spec, macros) && list_options(json_object_get(spec, "reference"), macros);
}

bool clr_spec_options_define(const json_t *spec, const char *name, size_t length)
{
    json_t *definitions = option_definitions(spec);
    char *key = clr_format("%.*s", (int)length, name);
    bool found = json_object_get(definitions, key) != NULL;
    free(key);
    json_decref(definitions);
    return found;
}

static bool is_param_or_define(const json_t *spec, const char *name)
{
    return json_object_get(json_object_get(spec, "params"), name) ||
           json_object_get(json_object_get(spec, "defines"), name);
}

/*
 * An expression that gives the tag of the name's current value. It compares values as text, to keep
 * 1.0, which becomes the macro 1.0f, apart from 1.
 */
static json_t *tag_expression(const json_t *spec, const char *name)
{
    const json_t *define = json_object_get(json_object_get(spec, "defines"), name);
    json_t *values = values_of(spec, name);
    clr_text text = {.failed = !values};
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        if (!define || json_is_string(define)) {
            char *literal = json_dumps(value, JSON_ENCODE_ANY);
            text.failed |= !literal;
            if (!literal)
                break;
            *literal = (char)(*literal == 't' ? 'T' : *literal == 'f' ? 'F' : *literal);
            clr_text_printf(&text, "str((%s)) == str(%s) and ",
                            define ? json_string_value(define) : name, literal);
            free(literal);
        }
        char *definition = definition_of(value);
        text.failed |= !definition;
        if (definition)
            clr_text_printf(&text, "%lld or ", clr_macro_tag(definition));
        free(definition);
    }
    clr_text_add(&text, "0");
    json_t *result = text.failed ? NULL : json_string(text.data);
    clr_text_free(&text);
    json_decref(values);
    return result;
}

static clrec_status tag_options(const json_t *spec, const clr_json_node *unit, const json_t *tagged,
                                clrec_error *error)
{
    clr_json_node options = clr_json_node_member(unit, "options");
    json_t *definitions = option_definitions(unit->json), *definition;
    clrec_status status = definitions ? CLREC_OK : clr_fail_memory(error);
    const char *name;
    json_object_foreach (definitions, name, definition) {
        if (!json_object_get(tagged, name))
            continue;
        if (is_param_or_define(spec, name))
            status =
                clr_json_node_fail(&options, error,
                                   "%s names an include, so it cannot be both in an option and "
                                   "in \"params\" or \"defines\"",
                                   name);
        json_t *option = json_sprintf("-D" CLR_TAG_PREFIX "%s=%lld", name,
                                      clr_macro_tag(json_string_value(definition)));
        if (json_array_append_new(options.json, option) != 0)
            status = clr_fail_memory(error);
    }
    json_decref(definitions);
    return status;
}

clrec_status clr_spec_macros_tag(const clr_json_node *spec, const json_t *tagged,
                                 clrec_error *error)
{
    const char *name;
    json_t *unused;
    json_object_foreach ((json_t *)tagged, name, unused) {
        if (!is_param_or_define(spec->json, name))
            continue;
        if (!clr_json_node_member(spec, "defines").json &&
            json_object_set_new(spec->json, "defines", json_object()) != 0)
            return clr_fail_memory(error);
        json_t *defines = json_object_get(spec->json, "defines");
        if (!json_is_object(defines))
            break; /* the spec's parser reports it */
        char *tag = clr_format(CLR_TAG_PREFIX "%s", name);
        bool added = json_object_set_new(defines, tag, tag_expression(spec->json, name)) == 0;
        free(tag);
        if (!added)
            return clr_fail_memory(error);
    }
    clr_json_node reference = clr_json_node_member(spec, "reference");
    CLR_TRY(tag_options(spec->json, spec, tagged, error));
    return tag_options(spec->json, &reference, tagged, error);
}
