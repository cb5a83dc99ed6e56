#include "tuner/spec/spec.h"

#include "records/base/json.h"
#include "records/op/json_node.h"
#include "records/op/launch.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"
#include "tuner/hints/file.h"
#include "tuner/spec/gather_data.h"
#include "tuner/spec/let.h"
#include "tuner/spec/replaces.h"
#include "tuner/spec/t1/t1.h"
#include "tuner/spec/templates.h"

#include <stdlib.h>
#include <string.h>

/*
 * A spec with only parameters and constraints can still be counted. It gets a dummy kernel and
 * launch that no device limit rejects.
 */
static void allow_bare_space(json_t *document, clr_spec *spec)
{
    static const char *const keys[] = {"source", "kernel", "steps", "global", "local"};
    for (size_t i = 0; i < CLR_COUNT(keys); i++)
        if (json_object_get(document, keys[i]))
            return;
    if (!json_object_get(document, "params"))
        return;
    json_object_update_new(document, clr_must(json_pack("{s:{s:s}, s:s, s:[i]}", "source", "text",
                                                        "", "kernel", "space", "global", 1)));
    spec->not_runnable = clr_must(clr_format(
        "%s describes only a space; give it a \"source\", a \"kernel\", \"global\" and \"args\"",
        spec->file->path));
}

static void keep_blobs(clr_spec *spec, clr_blobs *blobs)
{
    spec->blobs = clr_alloc(spec->op->blob_count + 1, sizeof *spec->blobs);
    for (size_t b = 0; b < spec->op->blob_count; b++) {
        for (clr_blob *blob = blobs->items; !spec->blobs[b].data; blob++) {
            if (clr_digest_equal(&blob->digest, &spec->op->blobs[b])) {
                spec->blobs[b] = blob->bytes;
                blob->bytes = (clr_text){0};
            }
        }
    }
}

/* If the data's sizes depend on no shape or device, reports wrong ones now and not when tuning. */
static clrec_status check_fixed_data(const clr_op *op, clrec_error *error)
{
    if (op->shape_count || op->hw_count)
        return CLREC_OK;
    clr_env *env;
    clr_launch *data;
    CLR_TRY(clr_env_create(op, NULL, NULL, &env, error));
    clrec_status status = clr_launch_create_data(env, &data, error);
    clr_launch_destroy(data);
    clr_env_destroy(env);
    return status;
}

/* Reads the file that "hints" names, and takes that key out of the document. */
static clrec_status take_hints(const clr_source_root *source_root, json_t *document, clr_spec *spec,
                               clrec_error *error)
{
    clr_json_node root = {.json = document}, node = clr_json_node_member(&root, "hints");
    const char *name = json_string_value(node.json);
    if (node.json && !name)
        return clr_json_node_expected(&node, "a file's name", error);
    clr_text bytes = {0};
    clrec_status status = CLREC_OK;
    if (name) {
        spec->hints = clr_must(json_array());
        status = clr_source_root_read(source_root, name, CLR_MAX_JSON_BYTES, &bytes, error);
        if (status == CLREC_OK)
            status = clr_hints_parse(name, &bytes, spec->hints, error);
        if (status != CLREC_OK)
            clr_json_node_prefix_error(&node, error);
    }
    clr_text_free(&bytes);
    json_object_del(document, "hints");
    return status;
}

static clrec_status make_op(const clr_source_root *source_root, json_t *document, clr_spec *spec,
                            clrec_error *error)
{
    clr_blobs blobs = {0};
    CLR_TRY(clr_expand_replaces(source_root, document, error));
    clr_source_root with_headers = clr_with_shipped_headers(*source_root);
    clrec_status status = clr_gather_sources(&with_headers, document, error);
    if (status == CLREC_OK)
        status = clr_gather_data(source_root, document, &blobs, error);
    if (status == CLREC_OK)
        status = clr_op_parse(document, &spec->op, error);
    if (status == CLREC_OK) {
        keep_blobs(spec, &blobs);
        /* Only now is the name known by which the file's entries are chosen. */
        json_t *entries = spec->hints;
        spec->hints = NULL;
        clr_spec_add_hints(spec, entries, false);
        json_decref(entries);
        status = check_fixed_data(spec->op, error);
    }
    for (size_t b = 0; b < blobs.count; b++)
        clr_text_free(&blobs.items[b].bytes);
    free(blobs.items);
    return status;
}

static clrec_status interpret(const clr_source_root *source_root, clr_spec *spec,
                              clrec_error *error)
{
    json_t *root = spec->file->root;
    /* A later format may mean anything, so none of its files is read. */
    if (json_integer_value(json_object_get(root, "format")) > CLR_SPEC_FORMAT)
        return clr_op_parse(root, &spec->op, error);
    if (!clr_is_t1(root)) {
        CLR_TRY(take_hints(source_root, root, spec, error));
        CLR_TRY(clr_expand_let(root, error));
        allow_bare_space(root, spec);
        return make_op(source_root, root, spec, error);
    }
    clr_t1_result t1;
    clrec_status status = clr_t1_translate(source_root, spec->file, &t1, error);
    spec->not_runnable = t1.not_runnable;
    spec->strategy = t1.strategy;
    spec->budget = t1.budget;
    spec->budget_fraction = t1.budget_fraction;
    spec->time_limit_s = t1.time_limit_s;
    if (status == CLREC_OK)
        status = make_op(source_root, t1.spec, spec, error);
    json_decref(t1.spec);
    return status;
}

clrec_status clr_spec_read(const clr_source_root *source_root, const char *path, clr_text *bytes,
                           clr_spec *spec, clrec_error *error)
{
    *spec = (clr_spec){0};
    CLR_TRY(clr_user_json_parse(path, bytes, &spec->file, error));
    clrec_status status = interpret(source_root, spec, error);
    if (status == CLREC_OK)
        return CLREC_OK;
    clr_user_json_locate(spec->file, error);
    clr_spec_clear(spec);
    return error->status = status == CLREC_NEWER_FORMAT ? CLREC_BAD_INPUT : status;
}

clrec_status clr_spec_from_json(const clr_source_root *source_root, json_t *document,
                                clr_spec *spec, clrec_error *error)
{
    *spec = (clr_spec){0};
    clrec_status status = take_hints(source_root, document, spec, error);
    if (status == CLREC_OK)
        status = clr_expand_let(document, error);
    if (status == CLREC_OK)
        status = make_op(source_root, document, spec, error);
    if (status != CLREC_OK)
        clr_spec_clear(spec);
    return status == CLREC_NEWER_FORMAT ? (error->status = CLREC_BAD_INPUT) : status;
}

void clr_spec_locate(const clr_spec *spec, clrec_error *error)
{
    if (error && spec->file && clr_user_json_has_place(spec->file, error->message))
        clr_user_json_locate(spec->file, error);
}

void clr_spec_clear(clr_spec *spec)
{
    for (size_t b = 0; spec->op && spec->blobs && b < spec->op->blob_count; b++)
        clr_text_free(&spec->blobs[b]);
    free(spec->blobs);
    free(spec->not_runnable);
    json_decref(spec->hints);
    clr_op_destroy(spec->op);
    clr_user_json_destroy(spec->file);
    *spec = (clr_spec){0};
}
