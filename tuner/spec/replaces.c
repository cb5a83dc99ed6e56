#include "tuner/spec/replaces.h"

#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"

#include <stdlib.h>
#include <string.h>

/* Makes a path that starts at the captured spec's folder start at that of the replacement. */
static void rebase(const char *captured_path, json_t *owner, const char *key)
{
    const char *name = clr_json_string(owner, key, NULL);
    if (!name)
        return;
    char *path =
        clr_must(clr_path_join(captured_path, clr_path_folder_length(captured_path), name));
    json_object_set_new(owner, key, json_string(path));
    free(path);
}

/* The captured kernel's launch as a step, with its arguments' names. NULL if there are several. */
static json_t *captured_step(const json_t *captured)
{
    static const char *const keys[] = {"kernel", "global", "local", "offset"};
    const json_t *steps = json_object_get(captured, "steps");
    if (steps)
        return json_array_size(steps) == 1 ? json_deep_copy(json_array_get(steps, 0)) : NULL;
    json_t *step = clr_must(json_pack("{s[]}", "args"));
    for (size_t i = 0; i < CLR_COUNT(keys); i++)
        json_object_set(step, keys[i], json_object_get(captured, keys[i]));
    size_t index;
    json_t *arg;
    json_array_foreach (json_object_get(captured, "args"), index, arg)
        json_array_append(json_object_get(step, "args"), json_object_get(arg, "name"));
    return step;
}

static json_t *find_arg(const json_t *args, const char *name)
{
    size_t index;
    json_t *arg;
    json_array_foreach (args, index, arg)
        if (name && clr_json_has_string(arg, "name", name))
            return arg;
    return NULL;
}

/* Scratch memory and values that the spec computes itself need nothing from the application. */
static bool can_be_added(const json_t *arg)
{
    return clr_json_has_string(arg, "access", "temp") ||
           clr_json_has_string(arg, "memory", "local") ||
           clr_json_has_string(arg, "type", "sampler") || json_object_get(arg, "value") ||
           json_object_get(arg, "hex");
}

static clrec_status fail_unknown(size_t index, const json_t *captured_args, clrec_error *error)
{
    clr_text names = {0};
    for (size_t i = 0; i < json_array_size(captured_args); i++)
        clr_text_printf(&names, "%s%s", i ? ", " : "",
                        clr_json_string(json_array_get(captured_args, i), "name", ""));
    clr_error_set(error, CLREC_BAD_INPUT,
                  "args[%zu]: the captured launch has no argument of this name; it has %s. A "
                  "replacement can add only temps, local memory, samplers and scalars",
                  index, clr_text_string(&names));
    clr_text_free(&names);
    return CLREC_BAD_INPUT;
}

/* An entry for a captured argument may say how to compare it. The capture decides the rest. */
static clrec_status amend_arg(size_t index, const json_t *own, json_t *captured, clrec_error *error)
{
    static const char *const fixed[] = {"type", "size", "value", "width", "height"};
    for (size_t i = 0; i < CLR_COUNT(fixed); i++) {
        const json_t *mine = json_object_get(own, fixed[i]);
        const json_t *theirs = json_object_get(captured, fixed[i]);
        bool differs = json_is_number(mine) && json_is_number(theirs)
                           ? (float)json_number_value(mine) != (float)json_number_value(theirs)
                           : i == 0 && mine && !json_equal(mine, theirs);
        if (differs)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "args[%zu].%s: differs from the captured launch's; leave it out", index,
                            fixed[i]);
    }
    json_object_set(captured, "tolerance", json_object_get(own, "tolerance"));
    json_object_set(captured, "compare", json_object_get(own, "compare"));
    return CLREC_OK;
}

/* The spec's own order holds if it lists every captured argument. Otherwise those come first. */
static clrec_status merge_args(json_t *spec, json_t *captured_args, clrec_error *error)
{
    json_t *own = json_object_get(spec, "args"), *arg;
    if (own && !json_is_array(own))
        return clr_fail(error, CLREC_BAD_INPUT, "args: must be a list");
    size_t index;
    bool lists_all = true;
    json_array_foreach (captured_args, index, arg)
        lists_all &= find_arg(own, clr_json_string(arg, "name", NULL)) != NULL;
    json_t *merged = clr_must(lists_all ? json_array() : json_copy(captured_args));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < json_array_size(own) && status == CLREC_OK; i++) {
        arg = json_array_get(own, i);
        json_t *captured = find_arg(captured_args, clr_json_string(arg, "name", NULL));
        if (captured)
            status = amend_arg(i, arg, captured, error);
        else if (!can_be_added(arg))
            status = fail_unknown(i, captured_args, error);
        if (!captured || lists_all)
            json_array_append(merged, captured ? captured : arg);
    }
    json_object_set_new(spec, "args", merged);
    return status;
}

static clrec_status adopt(const char *path, json_t *captured, json_t *spec, clrec_error *error)
{
    json_t *args = json_object_get(captured, "args"), *arg;
    bool is_fixed = json_is_array(args) && json_object_get(captured, "source") &&
                    !json_object_get(captured, "params") && !json_object_get(captured, "shape") &&
                    !json_object_get(captured, "defines") && !json_object_get(captured, "replaces");
    json_t *step = is_fixed ? captured_step(captured) : NULL;
    if (!step)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "replaces: %s is not one launch as `cltuner capture` writes it", path);
    rebase(path, captured, "source");
    size_t index;
    json_array_foreach (args, index, arg) {
        rebase(path, json_object_get(arg, "fill"), "file");
        rebase(path, json_object_get(arg, "expect"), "file");
    }
    json_t *options = json_object_get(captured, "options");
    json_object_set_new(spec, "reference",
                        json_pack("{sO so s[o]}", "source", json_object_get(captured, "source"),
                                  "options", options ? json_incref(options) : json_array(), "steps",
                                  step));
    const char *name = clr_json_string(captured, "name", clr_json_string(step, "kernel", ""));
    json_object_set_new(spec, "replaces", json_pack("{ss}", "name", name));
    return merge_args(spec, args, error);
}

clrec_status clr_expand_replaces(const clr_source_root *source_root, json_t *spec,
                                 clrec_error *error)
{
    if (!clr_json_string(spec, "replaces", NULL))
        return CLREC_OK;
    if (json_object_get(spec, "reference"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "reference: the kernel that a spec replaces is its reference; remove this");
    char *path = clr_must(strdup(clr_json_string(spec, "replaces", "")));
    clr_text bytes = {0};
    clr_user_json *file = NULL;
    clrec_status status =
        clr_source_root_read(source_root, path, CLR_MAX_JSON_BYTES, &bytes, error);
    if (status == CLREC_OK)
        status = clr_user_json_parse(path, &bytes, &file, error);
    if (status == CLREC_OK)
        status = adopt(path, file->root, spec, error);
    else
        clr_error_prefix(error, "replaces");
    clr_user_json_destroy(file);
    clr_text_free(&bytes);
    free(path);
    return status;
}
