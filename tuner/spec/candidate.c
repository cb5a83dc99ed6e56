#include "tuner/spec/candidate.h"

#include "records/op/json_node.h"
#include "support/base/alloc.h"
#include "support/source/gather_sources.h"
#include "tuner/spec/templates.h"

static const char *const WORKLOAD_KEYS[] = {"name",      "description", "args",  "shape", "flops",
                                            "reference", "tolerance",   "bytes", NULL};
static const char *const CANDIDATE_KEYS[] = {"source", "options", "include_dirs", "kernel",
                                             "global", "local",   "offset",       "steps",
                                             "args",   NULL};

static void set_default(json_t *object, const char *key, json_t *value)
{
    if (!json_object_get(object, key))
        json_object_set(object, key, value);
}

/* A reference inherits what it omits from the kernel under test, which here is not trusted. */
static clrec_status complete_reference(json_t *document, clrec_error *error)
{
    json_t *reference = json_object_get(document, "reference");
    json_t *steps = json_object_get(reference, "steps");
    if (!reference)
        return CLREC_OK;
    bool has_launch = json_object_get(reference, "kernel") && json_object_get(reference, "global");
    if (!json_object_get(reference, "source") || !(steps || has_launch))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "reference: needs its own \"source\", and \"kernel\" with \"global\" or "
                        "\"steps\"");
    const json_t *args = json_object_get(document, "args");
    json_t *names = clr_must(json_array());
    json_t *no_options = clr_must(json_array());
    for (size_t i = 0; i < json_array_size(args); i++)
        json_array_append(names, json_object_get(json_array_get(args, i), "name"));
    set_default(reference, "options", no_options);
    if (!steps)
        set_default(reference, "args", names);
    for (size_t i = 0; i < json_array_size(steps); i++)
        set_default(json_array_get(steps, i), "args", names);
    json_decref(no_options);
    json_decref(names);
    return CLREC_OK;
}

clrec_status clr_workload_spec_read(const clr_source_root *source_root, const json_t *given,
                                    const char *name, clr_spec *spec, clrec_error *error)
{
    *spec = (clr_spec){0};
    CLR_TRY(clr_json_node_check_keys(&(clr_json_node){.json = (json_t *)given}, "a workload",
                                     WORKLOAD_KEYS, error));
    json_t *document = clr_must(json_pack("{s:s, s:{s:s}, s:s, s:[i]}", "name", name, "source",
                                          "text", "", "kernel", "workload", "global", 1));
    json_object_update_new(document, clr_must(json_deep_copy(given)));
    clrec_status status = complete_reference(document, error);
    if (status == CLREC_OK)
        status = clr_spec_from_json(source_root, document, spec, error);
    json_decref(document);
    if (status == CLREC_OK && spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER) {
        clr_spec_clear(spec);
        return clr_fail(error, CLREC_BAD_INPUT,
                        "a workload needs a \"reference\", or an \"expect\" for every output");
    }
    return status;
}

/* The workload's document, with the candidate's kernels and with its arguments at the end. */
static json_t *join(const clr_op *workload, json_t *candidate)
{
    json_t *document = clr_must(json_copy(workload->document));
    json_t *args = clr_must(json_array());
    json_array_extend(args, json_object_get(document, "args"));
    json_array_extend(args, json_object_get(candidate, "args"));
    json_object_del(document, "source");
    json_object_del(document, "kernel");
    json_object_del(document, "global");
    json_object_update(document, candidate);
    json_object_set_new(document, "args", args);
    return document;
}

static clrec_status check_holds_no_data(const clr_op *workload, const clr_op *op,
                                        clrec_error *error)
{
    for (const clr_arg *arg = op->args + workload->arg_count; arg < op->args + op->arg_count; arg++)
        if ((arg->kind == CLR_ARG_BUFFER || arg->kind == CLR_ARG_IMAGE) && arg->access != CLR_TEMP)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "'%s' must have \"access\": \"temp\"; data belongs in the workload",
                            arg->name);
    return CLREC_OK;
}

clrec_status clr_candidate_spec_read(const clr_source_root *source_root, const clr_spec *workload,
                                     const json_t *given, clr_spec *spec, clrec_error *error)
{
    *spec = (clr_spec){.blobs = workload->blobs};
    clr_json_node root = {.json = (json_t *)given};
    clr_json_node args = clr_json_node_member(&root, "args");
    size_t arg_count;
    CLR_TRY(clr_json_node_check_keys(&root, "a candidate", CANDIDATE_KEYS, error));
    CLR_TRY(clr_json_node_list(&args, SIZE_MAX, &arg_count, error));
    json_t *candidate = clr_must(json_deep_copy(given));
    clr_source_root with_headers = clr_with_shipped_headers(*source_root);
    clrec_status status = clr_gather_sources(&with_headers, candidate, error);
    json_t *document = join(workload->op, candidate);
    if (status == CLREC_OK)
        status = clr_op_parse(document, &spec->op, error);
    if (status == CLREC_OK)
        status = check_holds_no_data(workload->op, spec->op, error);
    if (status != CLREC_OK)
        clr_candidate_spec_clear(spec);
    json_decref(document);
    json_decref(candidate);
    return status;
}

void clr_candidate_spec_clear(clr_spec *spec)
{
    spec->blobs = NULL;
    clr_spec_clear(spec);
}
