#include "support/source/spec_macros.h"

#include "records/base/json.h"
#include "records/expr/expr.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/macro_expansion.h"

#include <stdlib.h>
#include <string.h>

/* Of one name's values. Past them, a variant that includes by that name fails to build. */
enum { MAX_VALUES = 256 };

static clrec_status no_names(void *context, const char *name, size_t *slot, clrec_error *error)
{
    (void)context;
    *slot = 0;
    return clr_fail(error, CLREC_NOT_FOUND, "%s", name);
}

/* NULL unless the expression reads no variable. */
static json_t *constant_value(const char *text)
{
    clr_arena arena = {0};
    const clr_expr *expr;
    clr_value value;
    clrec_error ignored;
    bool known = !clr_expr_compile(text, &(clr_scope){no_names, NULL}, &arena, &expr, &ignored) &&
                 !clr_expr_eval(expr, NULL, &arena, &value, NULL);
    json_t *result = known ? clr_value_to_json(&value) : NULL;
    clr_arena_free(&arena);
    return result;
}

/* Only a string or an integer can be part of a file's name. */
static void add_value(json_t *values, json_t *value)
{
    if (json_array_size(values) < MAX_VALUES &&
        (json_is_string(value) || json_is_integer(value) || json_is_boolean(value)))
        json_array_append(values, value);
}

static void add_values(json_t *values, json_t *given, bool is_list)
{
    for (size_t i = 0; is_list && i < json_array_size(given); i++)
        add_value(values, json_array_get(given, i));
    if (!is_list || !json_is_array(given))
        add_value(values, given);
}

/* Of an expression that reads variables, the values that it spells out. */
static void add_results(json_t *values, const char *text, bool is_list)
{
    json_t *whole = constant_value(text);
    add_values(values, whole, is_list);
    for (size_t length; !whole && (length = clr_source_token(&text)) != 0; text += length) {
        char *word = clr_must(strndup(text, length));
        json_t *part = constant_value(word);
        add_value(values, part);
        json_decref(part);
        free(word);
    }
    json_decref(whole);
}

/* A new array of the values that the parameter or define `name` is known to take. */
static json_t *values_of(const json_t *spec, const char *name)
{
    json_t *values = clr_must(json_array());
    json_t *param = json_object_get(json_object_get(spec, "params"), name);
    json_t *given = param ? param : json_object_get(json_object_get(spec, "defines"), name);
    if (json_is_string(given))
        add_results(values, json_string_value(given), param);
    else
        add_values(values, given, param);
    const json_t *trusted = json_object_get(json_object_get(spec, "reference"), "params");
    add_value(values, json_object_get(trusted, name));
    return values;
}

/* The caller frees it. */
static char *definition_of(const json_t *value)
{
    if (json_is_string(value))
        return clr_must(clr_format(" %s", json_string_value(value)));
    return clr_must(
        clr_format(" %lld", (long long)json_integer_value(value) + json_is_true(value)));
}

/* Quotes and backslashes that protect a value from a shell are no part of it. */
static json_t *option_definition(const char *value)
{
    clr_text definition = {0};
    size_t size = strlen(value);
    bool quoted = size > 1 && *value == '\'' && value[size - 1] == '\'';
    clr_text_add(&definition, " ");
    for (size_t i = quoted; i < size - quoted; i++)
        if (value[i] != '\\' || value[i + 1] != '"')
            clr_text_append(&definition, value + i, 1);
    json_t *result = clr_must(definition.failed ? NULL : json_string(definition.data));
    clr_text_free(&definition);
    return result;
}

/* A new object with the last definition of each name in the unit's -D options. */
static json_t *option_definitions(const json_t *unit)
{
    json_t *definitions = clr_must(json_object());
    const json_t *words = json_object_get(unit, "options");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (strncmp(word, "-D", 2) != 0)
            continue;
        word = word[2] ? word + 2 : json_string_value(json_array_get(words, ++i));
        if (!word)
            break;
        size_t length = strcspn(word, "=");
        char *name = clr_must(strndup(word, length));
        json_object_set_new(definitions, name,
                            option_definition(word[length] ? word + length + 1 : "1"));
        free(name);
    }
    return definitions;
}

static void note_options(const json_t *unit, json_t *macros)
{
    json_t *definitions = option_definitions(unit), *definition;
    const char *name;
    json_object_foreach (definitions, name, definition)
        clr_macros_note(macros, name, json_string_value(definition));
    json_decref(definitions);
}

static void note_values(const json_t *spec, const char *group, json_t *macros)
{
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(spec, group), name, unused) {
        json_t *values = values_of(spec, name);
        for (size_t i = 0; i < json_array_size(values); i++) {
            char *definition = definition_of(json_array_get(values, i));
            clr_macros_note(macros, name, definition);
            free(definition);
        }
        json_decref(values);
    }
}

void clr_given_list(const json_t *spec, json_t *macros)
{
    note_values(spec, "params", macros);
    note_values(spec, "defines", macros);
    note_options(spec, macros);
    note_options(json_object_get(spec, "reference"), macros);
}

static bool spec_gives(const json_t *spec, const char *name)
{
    return json_object_get(json_object_get(spec, "params"), name) ||
           json_object_get(json_object_get(spec, "defines"), name);
}

/* Comparing as text keeps 1.0, which is the macro 1.0f, apart from 1. */
static json_t *tag_expression(const json_t *spec, const char *name)
{
    const json_t *define = json_object_get(json_object_get(spec, "defines"), name);
    json_t *values = values_of(spec, name);
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        if (!define || json_is_string(define)) {
            char *literal = clr_must(json_dumps(value, JSON_ENCODE_ANY));
            *literal = (char)(*literal == 't' ? 'T' : *literal == 'f' ? 'F' : *literal);
            clr_text_printf(&text, "str((%s)) == str(%s) and ",
                            define ? json_string_value(define) : name, literal);
            free(literal);
        }
        char *definition = definition_of(value);
        clr_text_printf(&text, "%lld or ", clr_macro_tag(definition));
        free(definition);
    }
    clr_text_add(&text, "0");
    json_t *result = clr_must(text.failed ? NULL : json_string(text.data));
    clr_text_free(&text);
    json_decref(values);
    return result;
}

static clrec_status tag_options(const json_t *spec, const clr_place *unit, const json_t *tagged,
                                clrec_error *error)
{
    clr_place options = clr_place_member(unit, "options");
    json_t *definitions = option_definitions(unit->json), *definition;
    clrec_status status = CLREC_OK;
    const char *name;
    json_object_foreach (definitions, name, definition) {
        if (!json_object_get(tagged, name))
            continue;
        if (spec_gives(spec, name))
            status = clr_place_fail(&options, error,
                                    "%s names an include, so it cannot be both in an option and "
                                    "in \"params\" or \"defines\"",
                                    name);
        json_array_append_new(options.json,
                              clr_must(json_sprintf("-D" CLR_TAG_PREFIX "%s=%lld", name,
                                                    clr_macro_tag(json_string_value(definition)))));
    }
    json_decref(definitions);
    return status;
}

clrec_status clr_given_tag(const clr_place *spec, const json_t *tagged, clrec_error *error)
{
    const char *name;
    json_t *unused;
    json_object_foreach ((json_t *)tagged, name, unused) {
        if (!spec_gives(spec->json, name))
            continue;
        if (!clr_place_member(spec, "defines").json)
            json_object_set_new(spec->json, "defines", clr_must(json_object()));
        char *tag = clr_must(clr_format(CLR_TAG_PREFIX "%s", name));
        json_object_set_new(json_object_get(spec->json, "defines"), tag,
                            tag_expression(spec->json, name));
        free(tag);
    }
    clr_place reference = clr_place_member(spec, "reference");
    CLR_TRY(tag_options(spec->json, spec, tagged, error));
    return tag_options(spec->json, &reference, tagged, error);
}
