#include "records/op/op.h"

#include "records/base/json.h"
#include "records/op/fast_math.h"
#include "records/op/param_uses.h"
#include "records/op/reader.h"
#include "records/op/release1_templates.h"
#include "records/op/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const spec_keys[] = {
    "$schema",     "format",   "name",   "description", "source",    "include_dirs",
    "options",     "compiler", "shape",  "params",      "defines",   "start",
    "constraints", "kernel",   "global", "local",       "offset",    "steps",
    "args",        "flops",    "bytes",  "reference",   "tolerance", CLR_LISTS_ONLY_GUIDE,
    "replaces",    NULL};

static const char *const reference_keys[] = {"source", "options", "kernel", "global", "local",
                                             "offset", "args",    "steps",  "params", NULL};

static clrec_status check_format(const clr_json_node *root, clrec_error *error)
{
    clr_json_node format = clr_json_node_member(root, "format");
    json_int_t version = json_integer_value(format.json);
    if (version > CLR_SPEC_FORMAT)
        return clr_fail(error, CLREC_NEWER_FORMAT,
                        "format: this release reads format %d, not %lld; use a later release",
                        CLR_SPEC_FORMAT, (long long)version);
    if (format.json && version < 1)
        return clr_json_node_fail(&format, error, "must be the number %d", CLR_SPEC_FORMAT);
    return clr_json_node_check_keys(root, "a spec", spec_keys, error);
}

static clrec_status amend_release1_template(clr_reader *reader)
{
    clr_op *op = reader->op;
    const char *missing = clr_release1_template_constraint(&op->key);
    if (!missing || json_object_get(op->document, CLR_LISTS_ONLY_GUIDE))
        return CLREC_OK;
    op->lists_only_guide = true;
    const clr_expr **list = (const clr_expr **)op->constraints;
    return clr_read_text(reader, reader->root, missing, CLR_READS_SHAPE,
                         &list[op->constraint_count++]);
}

static clr_reference_kind kind_without_reference(const clr_op *op)
{
    clr_reference_kind reference_kind = CLR_REFERENCE_EACH_OTHER;
    for (const clr_arg *arg = op->args; arg < op->args + op->arg_count; arg++) {
        if (arg->kind == CLR_ARG_ALIAS || (arg->access != CLR_OUT && arg->access != CLR_INOUT))
            continue;
        if (!arg->has_expect)
            return CLR_REFERENCE_EACH_OTHER;
        reference_kind = CLR_REFERENCE_EXPECT;
    }
    return reference_kind;
}

static clrec_status read_reference(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node reference = clr_json_node_member(reader->root, "reference");
    if (!reference.json) {
        op->reference_kind = kind_without_reference(op);
        return CLREC_OK;
    }
    CLR_TRY(clr_json_node_check_keys(&reference, "a reference", reference_keys, reader->error));
    if (!json_object_size(reference.json))
        return clr_json_node_fail(&reference, reader->error,
                                  "is empty; give a \"kernel\", or the \"params\" of a variant");
    clr_json_node params = clr_json_node_member(&reference, "params");
    bool variant = params.json && json_object_size(reference.json) == 1;
    if (params.json)
        CLR_TRY(clr_check_variant(reader, &params, variant));
    op->reference_kind = variant ? CLR_REFERENCE_VARIANT : CLR_REFERENCE_KERNEL;
    *(variant ? &op->reference_params : &op->reference_values) = params.json;
    return variant ? CLREC_OK
                   : clr_read_pipeline(reader, &reference, &op->pipeline, &op->reference);
}

/* Loading a spec turns its "replaces" into a reference, and leaves the captured spec's name. */
static clrec_status read_replaces(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node node = clr_json_node_member(reader->root, "replaces");
    op->is_replacement = node.json != NULL;
    if (node.json &&
        (!clr_json_string(node.json, "name", NULL) || op->reference_kind != CLR_REFERENCE_KERNEL))
        return clr_json_node_expected(&node, "the file of a captured spec", reader->error);
    return CLREC_OK;
}

/* This follows the making of the operation's key, which hashes the options as inherited. */
static clrec_status keep_reference_strict(clr_reader *reader)
{
    clr_op *op = reader->op;
    if (op->reference_kind != CLR_REFERENCE_KERNEL ||
        op->reference.options != op->pipeline.options ||
        !clr_fast_math_option(op->reference.options))
        return CLREC_OK;
    op->reference.options = clr_without_fast_math(op->pipeline.options, &op->arena);
    if (!op->reference.options)
        return clr_fail_memory(reader->error);
    op->reference.key = clr_pipeline_key(&op->reference);
    return CLREC_OK;
}

static clrec_status read_labels(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node name = clr_json_node_member(reader->root, "name");
    clr_json_node description = clr_json_node_member(reader->root, "description");
    clr_json_node flops = clr_json_node_member(reader->root, "flops");
    clr_json_node bytes = clr_json_node_member(reader->root, "bytes");
    op->name = name.json ? json_string_value(name.json) : op->pipeline.steps[0].kernel;
    if (!op->name || !*op->name || (name.json && strlen(op->name) > 200))
        return clr_json_node_expected(&name, "a string of 1 to 200 bytes", reader->error);
    for (const char *at = op->name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '/')
            return clr_json_node_fail(&name, reader->error,
                                      "must have no slash or control character");
    op->description = description.json ? json_string_value(description.json) : "";
    if (!op->description)
        return clr_json_node_expected(&description, "a string", reader->error);
    CLR_TRY(clr_read_expr(reader, &flops, CLR_READS_PARAMS, NULL, &op->flops));
    return clr_read_expr(reader, &bytes, CLR_READS_PARAMS, NULL, &op->bytes);
}

static clrec_status find_macros(clr_reader *reader, clr_param *params)
{
    clr_op *op = reader->op;
    clr_param_uses *uses = clr_param_uses_create(params, op->param_count, &op->arena);
    if (!uses || !clr_param_uses_add_source(uses, op->pipeline.source))
        return clr_fail_memory(reader->error);
    /* A define of "None" keeps the parameter of its name from becoming a macro. */
    for (size_t p = 0; p < op->param_count; p++)
        if (json_object_get(json_object_get(reader->root->json, "defines"), params[p].name))
            clr_param_uses_forget(uses, p);
    clr_param_uses_add_words(uses, op->pipeline.options);
    op->uses = uses;
    /* Strings among the values are source text too. Each launch looks at those it really has. */
    clr_param_uses *wider = clr_param_uses_copy(uses, &op->arena);
    if (!wider)
        return clr_fail_memory(reader->error);
    for (size_t d = 0; d < op->define_count; d++)
        clr_param_uses_add_words(wider, clr_expr_text(op->defines[d].value));
    if (op->compiler)
        clr_param_uses_add_words(wider, clr_expr_text(op->compiler));
    for (size_t p = 0; p < op->param_count; p++)
        if (strpbrk(clr_expr_text(params[p].values), "'\""))
            clr_param_uses_add_words(wider, clr_expr_text(params[p].values));
    for (size_t p = 0; p < op->param_count; p++) {
        params[p].is_macro = clr_param_is_used(uses, p);
        params[p].in_source = clr_param_is_used(wider, p);
    }
    return CLREC_OK;
}

static void note_blob(clr_op *op, clr_digest *blobs, const clr_fill *fill)
{
    if (fill->kind != CLR_FILL_BLOB)
        return;
    for (size_t i = 0; i < op->blob_count; i++)
        if (clr_digest_equal(&blobs[i], &fill->blob))
            return;
    blobs[op->blob_count++] = fill->blob;
}

/* A word that names no parameter is the compiler's name, as in "compiler": "clang". */
static clrec_status read_compiler(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node node = clr_json_node_member(reader->root, "compiler");
    const char *text = json_string_value(node.json);
    if (!text)
        return node.json ? clr_json_node_expected(&node, "a compiler's name", reader->error)
                         : CLREC_OK;
    size_t length = 0;
    while (clr_is_word_char(text[length]))
        length++;
    if (text[length] || json_object_get(json_object_get(op->document, "params"), text))
        return clr_read_text(reader, &node, text, CLR_READS_PARAMS, &op->compiler);
    char *quoted = clr_arena_alloc(&op->arena, length + sizeof "''", 1);
    if (!quoted)
        return clr_fail_memory(reader->error);
    snprintf(quoted, length + sizeof "''", "'%s'", text);
    return clr_read_text(reader, &node, quoted, CLR_READS_PARAMS, &op->compiler);
}

static clrec_status read_document(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_param *params = NULL;
    op->hw_names = reader->hw_names =
        clr_arena_alloc(&op->arena, CLR_MAX_HW_NAMES, sizeof *reader->hw_names);
    op->hw_locations = reader->hw_locations =
        clr_arena_alloc(&op->arena, CLR_MAX_HW_NAMES, sizeof *reader->hw_locations);
    if (!op->hw_names || !op->hw_locations)
        return clr_fail_memory(reader->error);
    CLR_TRY(check_format(reader->root, reader->error));
    CLR_TRY(clr_read_shape(reader));
    CLR_TRY(clr_read_params(reader, &params));
    CLR_TRY(clr_read_defines(reader));
    CLR_TRY(clr_read_constraints(reader));
    CLR_TRY(read_compiler(reader));
    CLR_TRY(clr_read_start(reader));
    CLR_TRY(clr_read_args(reader));
    CLR_TRY(clr_read_pipeline(reader, reader->root, NULL, &op->pipeline));
    CLR_TRY(read_reference(reader));
    CLR_TRY(read_replaces(reader));
    CLR_TRY(read_labels(reader));
    op->slot_count = op->shape_count + op->param_count + op->hw_count + 1;
    /* The slot of `i` follows hw.*, so it moves if a later expression reads a new one. */
    if (reader->index_slot < op->slot_count - 1)
        CLR_TRY(clr_read_args(reader));
    CLR_TRY(find_macros(reader, params));
    clr_digest *blobs = clr_arena_alloc(&op->arena, 2 * op->arg_count, sizeof *blobs);
    if (!blobs)
        return clr_fail_memory(reader->error);
    op->blobs = blobs;
    for (size_t a = 0; a < op->arg_count; a++) {
        note_blob(op, blobs, &op->args[a].fill);
        note_blob(op, blobs, &op->args[a].expect);
    }
    op->key = clr_op_key(op);
    CLR_TRY(keep_reference_strict(reader));
    return amend_release1_template(reader);
}

clrec_status clr_op_parse(json_t *document, clr_op **op, clrec_error *error)
{
    *op = NULL;
    if (!json_is_object(document))
        return clr_fail(error, CLREC_BAD_INPUT, "a spec must be a JSON object: {...}");
    clrec_error ignored;
    clr_json_node root = {.json = document};
    clr_reader reader = {.op = calloc(1, sizeof *reader.op),
                         .error = error ? error : &ignored,
                         .root = &root,
                         .index_slot = SIZE_MAX};
    if (!reader.op)
        return clr_fail_memory(error);
    reader.op->document = json_incref(document);
    clrec_status status = read_document(&reader);
    if (status == CLREC_OK)
        *op = reader.op;
    else
        clr_op_destroy(reader.op);
    return status;
}

void clr_op_destroy(clr_op *op)
{
    if (!op)
        return;
    json_decref(op->document);
    json_decref(op->default_shape);
    json_decref(op->start);
    clr_arena_free(&op->arena);
    free(op);
}

bool clr_op_reads_hw(const clr_op *op, const char *name)
{
    for (size_t i = 0; i < op->hw_count; i++)
        if (strcmp(op->hw_names[i], name) == 0)
            return true;
    return false;
}
