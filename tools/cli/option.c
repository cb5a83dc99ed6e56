#include "tools/cli/option.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_integer(const char *text, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

static bool parse_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

static bool is_choice(const char *choices, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = choices; *at;) {
        size_t size = strcspn(at, "|");
        if (size == length && strncmp(at, text, size) == 0)
            return true;
        at += size + (at[size] == '|');
    }
    return false;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end && strchr(" \t", text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static json_t *typed_value(const char *text)
{
    long long integer;
    double real;
    if (parse_integer(text, &integer))
        return json_integer(integer);
    if (parse_real(text, &real))
        return json_real(real);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return json_boolean(text[0] == 't');
    return clr_json_text(text);
}

/* NULL unless the text is NAME=VALUE pairs with no name twice. */
static json_t *parse_assignments(const char *text)
{
    json_t *object = clr_must(json_object());
    char *copy = clr_must(strdup(text));
    char *left = copy;
    for (char *value; object && (value = strsep(&left, ","));) {
        const char *name = trim(strsep(&value, "="));
        if (!value || !*name || !*trim(value) || json_object_get(object, name) ||
            json_object_set_new(object, name, typed_value(trim(value))) != 0) {
            json_decref(object);
            object = NULL;
        }
    }
    free(copy);
    return object;
}

/* NULL, with what was `expected`, if the text does not suit the option. */
static json_t *parse_value(const clr_option *option, const char *text, const char **expected)
{
    long long integer;
    double real;
    switch (option->kind) {
    case CLR_OPTION_FLAG:
        return json_true();
    case CLR_OPTION_CHOICE:
        *expected = option->value;
        return is_choice(option->value, text) ? json_string(text) : NULL;
    case CLR_OPTION_NUMBER:
        *expected = "a whole number from 0";
        return parse_integer(text, &integer) && integer >= 0 ? json_integer(integer) : NULL;
    case CLR_OPTION_POSITIVE:
        *expected = "a whole number from 1";
        return parse_integer(text, &integer) && integer >= 1 ? json_integer(integer) : NULL;
    case CLR_OPTION_SECONDS:
    case CLR_OPTION_MILLISECONDS:
        *expected = option->kind == CLR_OPTION_SECONDS ? "a number of seconds above 0"
                                                       : "a number of milliseconds above 0";
        return parse_real(text, &real) && real > 0 && real <= 1e9 ? json_real(real) : NULL;
    case CLR_OPTION_VALUES:
        *expected = "NAME=VALUE pairs with commas between them, each name once";
        return parse_assignments(text);
    default:
        *expected = option->value;
        return *text ? json_string_nocheck(text) : NULL;
    }
}

clrec_status clr_option_store(const clr_option *option, const char *text, json_t *options,
                              clrec_error *error)
{
    const char *expected = "";
    json_t *value = parse_value(option, text, &expected);
    if (!value)
        return clr_fail(error, CLREC_BAD_INPUT, "--%s takes %s, not '%s'", option->name, expected,
                        text);
    if (option->kind != CLR_OPTION_TEXTS && option->kind != CLR_OPTION_VALUES) {
        json_object_set_new(options, option->name, value);
        return CLREC_OK;
    }
    if (!json_object_get(options, option->name))
        json_object_set_new(options, option->name, json_array());
    json_array_append_new(json_object_get(options, option->name), value);
    return CLREC_OK;
}

json_t *clr_option_merge_values(const json_t *options, const char *name)
{
    const json_t *lists = json_object_get(options, name);
    json_t *merged = clr_must(json_object());
    for (size_t i = 0; i < json_array_size(lists); i++)
        json_object_update(merged, json_array_get(lists, i));
    return merged;
}
