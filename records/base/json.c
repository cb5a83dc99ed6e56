#include "records/base/json.h"

#include <stdlib.h>
#include <string.h>

const char *clr_json_string(const json_t *object, const char *key, const char *otherwise)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : otherwise;
}

int64_t clr_json_int(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

double clr_json_number(const json_t *object, const char *key, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

bool clr_json_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

bool clr_json_has_string(const json_t *object, const char *key, const char *string)
{
    const char *held = clr_json_string(object, key, NULL);
    return held && strcmp(held, string) == 0;
}

json_t *clr_json_text(const char *bytes)
{
    if (!bytes)
        return json_null();
    clr_text clean = {0};
    clr_text_append_utf8(&clean, bytes, strlen(bytes));
    json_t *string = clean.failed ? NULL : json_string(clr_text_string(&clean));
    clr_text_free(&clean);
    return string;
}

void clr_json_assignments(clr_text *out, const json_t *object)
{
    const char *separator = "";
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        clr_text_printf(out, "%s%s=", separator, key);
        separator = ",";
        if (json_is_string(value)) {
            clr_text_add(out, json_string_value(value));
            continue;
        }
        char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
        if (dumped)
            clr_text_add(out, dumped);
        else
            out->failed = true;
        free(dumped);
    }
}
