#include "tuner/serve/request.h"

#include "records/op/json_node.h"
#include "support/text/user_json.h"

#include <string.h>

static bool is_text(const json_t *value)
{
    return json_is_string(value);
}

static bool is_object(const json_t *value)
{
    return json_is_object(value);
}

static bool is_object_or_text(const json_t *value)
{
    return json_is_object(value) || json_is_string(value);
}

static bool is_flag(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool is_seconds(const json_t *value)
{
    return json_number_value(value) > 0 && json_number_value(value) < 1e9;
}

static bool is_list_of_objects(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_object(json_array_get(value, i)))
            return false;
    return json_array_size(value) > 0;
}

static bool is_list_of_texts(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static const struct {
    const char *key;
    bool (*accepts)(const json_t *value);
    const char *expected;
} VALUES[] = {
    {"workload", is_text, "a name"},
    {"spec", is_object_or_text, "an object or a file's name"},
    {"shape", is_object, "an object"},
    {"candidate", is_object, "an object"},
    {"store", is_flag, "true or false"},
    {"shapes", is_list_of_objects, "a list of one or more objects"},
    {"strategy", is_text, "a strategy's name"},
    {"budget", is_count, "a whole number from 0 up"},
    {"seed", is_count, "a whole number from 0 up"},
    {"time_limit_s", is_seconds, "a positive number under 1e9"},
    {"hints", is_list_of_texts, "a list of files' names"},
    {"no_hints", is_flag, "true or false"},
};

enum { COMMON_KEYS = 2, MAX_KEYS = 11 };

static const struct {
    const char *name;
    size_t required; /* how many keys after the common ones */
    const char *keys[MAX_KEYS];
} JOBS[] = {
    [CLR_REQUEST_OPEN] = {"open", 2, {"id", "job", "workload", "spec", "shape"}},
    [CLR_REQUEST_MEASURE] = {"measure", 2, {"id", "job", "workload", "candidate"}},
    [CLR_REQUEST_CLOSE] = {"close", 1, {"id", "job", "workload", "store"}},
    [CLR_REQUEST_TUNE] = {"tune",
                          1,
                          {"id", "job", "spec", "shapes", "strategy", "budget", "seed",
                           "time_limit_s", "hints", "no_hints"}},
};

static clrec_status check_members(const clr_json_node *root, size_t job, clrec_error *error)
{
    CLR_TRY(clr_json_node_check_keys(root, "this job", JOBS[job].keys, error));
    for (size_t i = COMMON_KEYS; i < COMMON_KEYS + JOBS[job].required; i++)
        if (!json_object_get(root->json, JOBS[job].keys[i]))
            return clr_fail(error, CLREC_BAD_INPUT, "\"%s\" needs \"%s\"", JOBS[job].name,
                            JOBS[job].keys[i]);
    for (size_t i = 0; i < CLR_COUNT(VALUES); i++) {
        clr_json_node member = clr_json_node_member(root, VALUES[i].key);
        if (!member.json || VALUES[i].accepts(member.json))
            continue;
        if (json_is_number(member.json))
            return clr_json_node_fail(&member, error, "must be %s, not %g", VALUES[i].expected,
                                      json_number_value(member.json));
        return clr_json_node_expected(&member, VALUES[i].expected, error);
    }
    return CLREC_OK;
}

clrec_status clr_request_read(const char *label, clr_text *line, clr_request *request,
                              clrec_error *error)
{
    *request = (clr_request){.id = json_null()};
    if (line->size > CLR_MAX_JSON_BYTES)
        return clr_fail(error, CLREC_BAD_INPUT, "%s is longer than %d MiB", label,
                        CLR_MAX_JSON_BYTES >> 20);
    clr_user_json *parsed = NULL;
    CLR_TRY(clr_user_json_parse(label, line, &parsed, error));
    request->body = json_incref(parsed->root);
    clr_user_json_destroy(parsed);
    if (json_object_get(request->body, "id"))
        request->id = json_object_get(request->body, "id");
    for (size_t job = 0; job < CLR_COUNT(JOBS); job++) {
        if (strcmp(clr_json_string(request->body, "job", ""), JOBS[job].name) == 0) {
            request->kind = (clr_request_kind)job;
            return check_members(&(clr_json_node){.json = request->body}, job, error);
        }
    }
    return clr_fail(error, CLREC_BAD_INPUT,
                    "%s: give an object whose \"job\" is open, measure, close or tune", label);
}
