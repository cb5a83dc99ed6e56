/*
 * The operation's key, under which trials are stored. The parsed operation is hashed rather than
 * its document, so writing a default out or respacing an expression changes nothing. Stores keep
 * these keys: never change what is hashed.
 */
#include "records/op/reader.h"
#include "records/op/source.h"

#include <string.h>

/* The length of `#line 12 ` if a quoted name follows it and ends the line, else 0. */
static size_t mark_length(const char *line, size_t length)
{
    static const char start[] = "#line ";
    size_t at = sizeof start - 1;
    if (strncmp(line, start, at) != 0)
        return 0;
    at += strspn(line + at, "0123456789");
    if (line[at] != ' ' || line[at + 1] != '"')
        return 0;
    return at + 2 + strcspn(line + at + 2, "\"\n") + 1 == length ? at + 1 : 0;
}

clr_digest clr_pipeline_key(const clr_pipeline *pipeline)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "unit");
    clr_hash_string(&hasher, pipeline->options);
    const char *pending = pipeline->source;
    for (const char *line = pending; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        size_t mark = mark_length(line, length);
        if (mark) {
            clr_hash_bytes(&hasher, pending, (size_t)(line - pending) + mark);
            pending = line + length;
        }
        line += length;
    }
    clr_hash_string(&hasher, pending);
    return clr_hash_end(&hasher);
}

static void hash_expr(clr_hasher *hasher, const clr_expr *expr)
{
    const char *at = expr ? clr_expr_text(expr) : "";
    for (size_t length; (length = clr_source_token(&at)) != 0; at += length)
        clr_hash_bytes(hasher, at, length);
    clr_hash_int(hasher, 0);
}

static void hash_fill(clr_hasher *hasher, const clr_fill *fill)
{
    clr_hash_int(hasher, fill->kind == CLR_FILL_RANDOM ? (int64_t)fill->seed : 0);
    hash_expr(hasher, fill->low);
    hash_expr(hasher, fill->high);
    hash_expr(hasher, fill->value);
    clr_hash_string(hasher, fill->blob.hex);
}

static void hash_arg(clr_hasher *hasher, const clr_arg *arg)
{
    const int64_t numbers[] = {arg->kind,
                               arg->access,
                               arg->type.lanes,
                               arg->raw,
                               arg->constant,
                               arg->format.image_channel_order,
                               arg->format.image_channel_data_type,
                               arg->normalized,
                               arg->addressing,
                               arg->filter,
                               (int64_t)arg->target,
                               arg->has_expect};
    const clr_expr *const exprs[] = {arg->size,   arg->value, arg->width, arg->height,
                                     arg->offset, arg->rtol,  arg->atol};
    clr_hash_string(hasher, arg->name);
    clr_hash_string(hasher, arg->type.scalar);
    for (size_t i = 0; i < CLR_COUNT(numbers); i++)
        clr_hash_int(hasher, numbers[i]);
    for (size_t i = 0; i < CLR_COUNT(exprs); i++)
        hash_expr(hasher, exprs[i]);
    hash_fill(hasher, &arg->fill);
    hash_fill(hasher, &arg->expect);
    /* What release 1 lacks is hashed only where it is used, so that its keys stay. */
    if (arg->weight)
        clr_hash_string(hasher, "weight");
    if (arg->kind == CLR_ARG_IMAGE && arg->image_type != CL_MEM_OBJECT_IMAGE2D) {
        clr_hash_int(hasher, arg->image_type);
        hash_expr(hasher, arg->depth);
    }
    if (arg->unordered)
        clr_hash_string(hasher, "unordered");
    for (size_t i = 0; i < arg->type.field_count; i++) {
        clr_hash_string(hasher, arg->type.fields[i].type.scalar);
        clr_hash_int(hasher, arg->type.fields[i].offset);
        hash_expr(hasher, arg->field_bounds ? arg->field_bounds[i].rtol : NULL);
        hash_expr(hasher, arg->field_bounds ? arg->field_bounds[i].atol : NULL);
    }
}

static void hash_pipeline(clr_hasher *hasher, const clr_pipeline *pipeline)
{
    clr_hash_string(hasher, pipeline->key.hex);
    clr_hash_int(hasher, (int64_t)pipeline->step_count);
    for (size_t s = 0; s < pipeline->step_count; s++) {
        const clr_step *step = &pipeline->steps[s];
        clr_hash_string(hasher, step->kernel);
        hash_expr(hasher, step->when);
        for (size_t d = 0; d < 3; d++) {
            hash_expr(hasher, step->global[d]);
            hash_expr(hasher, step->local[d]);
            hash_expr(hasher, step->offset[d]);
        }
        clr_hash_int(hasher, (int64_t)step->arg_count);
        for (size_t a = 0; a < step->arg_count; a++)
            clr_hash_int(hasher, (int64_t)step->args[a]);
    }
}

/* In the order of their names, since tools that rewrite JSON may sort its keys. */
static void hash_defines(clr_hasher *hasher, const clr_op *op)
{
    clr_hash_int(hasher, (int64_t)op->define_count);
    const char *previous = "";
    for (;;) {
        const clr_define *least = NULL;
        for (const clr_define *at = op->defines; at < op->defines + op->define_count; at++)
            if (strcmp(at->name, previous) > 0 && (!least || strcmp(at->name, least->name) < 0))
                least = at;
        if (!least)
            return;
        clr_hash_string(hasher, least->name);
        hash_expr(hasher, least->value);
        previous = least->name;
    }
}

clr_digest clr_op_key(const clr_op *op)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "operation");
    hash_pipeline(&hasher, &op->pipeline);
    hash_defines(&hasher, op);
    clr_hash_int(&hasher, (int64_t)op->arg_count);
    for (size_t a = 0; a < op->arg_count; a++)
        hash_arg(&hasher, &op->args[a]);
    hash_pipeline(&hasher, &op->reference);
    clr_hash_json(&hasher, op->reference_params);
    clr_hash_json(&hasher, op->reference_values);
    if (op->compiler)
        hash_expr(&hasher, op->compiler);
    return clr_hash_end(&hasher);
}
