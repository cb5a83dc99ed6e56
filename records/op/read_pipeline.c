/* Parses a pipeline (a source, its options and its steps): the tuned one, or the reference. */
#include "records/op/reader.h"
#include "records/op/source.h"

#include <string.h>

static clrec_status read_source(clr_reader *reader, const clr_json_node *node, const char **source)
{
    static const char *const keys[] = {"text", NULL};
    if (!json_is_object(node->json))
        return clr_json_node_expected(node, "the kernel's file, or {\"text\": ...}", reader->error);
    CLR_TRY(clr_json_node_check_keys(node, "a source", keys, reader->error));
    clr_json_node text = clr_json_node_member(node, "text");
    *source = json_string_value(text.json);
    return *source ? CLREC_OK
                   : clr_json_node_expected(&text, "OpenCL C in a string", reader->error);
}

static clrec_status read_options(clr_reader *reader, const clr_json_node *node,
                                 const char **options)
{
    *options = json_string_value(node->json);
    if (*options)
        return CLREC_OK;
    size_t count, bytes = 1;
    CLR_TRY(clr_json_node_list(node, CLR_MAX_ENTRIES, &count, reader->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node item = clr_json_node_item(node, i);
        if (!json_is_string(item.json))
            return clr_json_node_expected(&item, "a string", reader->error);
        bytes += json_string_length(item.json) + 1;
    }
    char *end = clr_arena_alloc(&reader->op->arena, bytes, 1);
    if (!end)
        return clr_fail_memory(reader->error);
    *options = end;
    for (size_t i = 0; i < count; i++) {
        const char *option = json_string_value(json_array_get(node->json, i));
        if (*option && end > *options)
            *end++ = ' ';
        end = stpcpy(end, option);
    }
    return CLREC_OK;
}

/* One size may be written without its brackets. */
static clrec_status read_sizes(clr_reader *reader, const clr_json_node *node,
                               const clr_expr **sizes, unsigned *dims)
{
    bool list = json_is_array(node->json);
    size_t count = list ? json_array_size(node->json) : 1;
    if (count < 1 || count > 3)
        return clr_json_node_fail(node, reader->error, "has %zu sizes; give one, two or three",
                                  count);
    *dims = (unsigned)count;
    for (size_t d = 0; d < count; d++) {
        clr_json_node item = list ? clr_json_node_item(node, d) : *node;
        CLR_TRY(clr_read_expr(reader, &item, CLR_READS_PARAMS,
                              list ? "a number or an expression" : "a list of work sizes",
                              &sizes[d]));
    }
    return CLREC_OK;
}

static clrec_status match_dims(clr_reader *reader, const clr_json_node *node, unsigned dims,
                               const clr_step *step)
{
    if (dims && dims != step->dims)
        return clr_json_node_fail(node, reader->error, "has %u sizes, but \"global\" has %u", dims,
                                  step->dims);
    return CLREC_OK;
}

static clrec_status read_step_args(clr_reader *reader, const clr_json_node *node, clr_step *step)
{
    clr_op *op = reader->op;
    step->arg_count = op->arg_count;
    if (node->json)
        CLR_TRY(clr_json_node_list(node, CLR_MAX_ENTRIES, &step->arg_count, reader->error));
    size_t *indexes = clr_arena_alloc(&op->arena, step->arg_count, sizeof *indexes);
    if (!indexes)
        return clr_fail_memory(reader->error);
    step->args = indexes;
    for (size_t i = 0; i < step->arg_count; i++) {
        clr_json_node item = clr_json_node_item(node, i);
        indexes[i] = i;
        if (node->json)
            CLR_TRY(clr_read_arg_name(reader, &item, op->arg_count, &indexes[i]));
    }
    return CLREC_OK;
}

static bool fixed(const clr_op *op, const clr_expr *const *sizes)
{
    return !clr_reads_param(op, sizes[0]) && !clr_reads_param(op, sizes[1]) &&
           !clr_reads_param(op, sizes[2]);
}

/* A reference without `global` takes those of the tuned kernel's sizes that are not tuned. */
static void inherit_sizes(const clr_op *op, const clr_step *tuned, clr_step *step)
{
    if (!fixed(op, tuned->global) || !fixed(op, tuned->offset))
        return;
    step->dims = tuned->dims;
    memcpy(step->global, tuned->global, sizeof step->global);
    memcpy(step->offset, tuned->offset, sizeof step->offset);
    if (fixed(op, tuned->local))
        memcpy(step->local, tuned->local, sizeof step->local);
}

static clrec_status read_step(clr_reader *reader, const clr_json_node *node, const clr_step *tuned,
                              clr_step *step)
{
    clr_json_node kernel = clr_json_node_member(node, "kernel");
    clr_json_node global = clr_json_node_member(node, "global");
    clr_json_node local = clr_json_node_member(node, "local");
    clr_json_node offset = clr_json_node_member(node, "offset");
    clr_json_node when = clr_json_node_member(node, "when");
    clr_json_node args = clr_json_node_member(node, "args");
    step->kernel = tuned && !kernel.json ? tuned->kernel : json_string_value(kernel.json);
    if (!step->kernel || !clr_is_identifier(step->kernel))
        return clr_json_node_expected(&kernel, "the name of a kernel function", reader->error);
    if (tuned && !global.json)
        inherit_sizes(reader->op, tuned, step);
    /* `local` first: T1 builds `global` from it, and a mistake belongs where it was made. */
    unsigned local_dims = 0, offset_dims = 0;
    if (local.json)
        CLR_TRY(read_sizes(reader, &local, step->local, &local_dims));
    if (offset.json)
        CLR_TRY(read_sizes(reader, &offset, step->offset, &offset_dims));
    if (!step->dims)
        CLR_TRY(read_sizes(reader, &global, step->global, &step->dims));
    CLR_TRY(match_dims(reader, &local, local_dims, step));
    CLR_TRY(match_dims(reader, &offset, offset_dims, step));
    CLR_TRY(clr_read_expr(reader, &when, CLR_READS_PARAMS, NULL, &step->when));
    /* At the top of a spec, `args` declares the arguments instead of naming some. */
    if (!node->parent)
        args.json = NULL;
    return read_step_args(reader, &args, step);
}

static clrec_status read_steps(clr_reader *reader, const clr_json_node *node,
                               const clr_pipeline *tuned, clr_pipeline *pipeline)
{
    static const char *const keys[] = {"kernel", "global", "local", "offset", "args", "when", NULL};
    clr_json_node list = clr_json_node_member(node, "steps");
    size_t count;
    CLR_TRY(clr_json_node_list(&list, CLR_MAX_ENTRIES, &count, reader->error));
    if (list.json && !count)
        return clr_json_node_fail(&list, reader->error, "is empty; give at least one step");
    pipeline->step_count = list.json ? count : 1;
    clr_step *steps = clr_arena_alloc(&reader->op->arena, pipeline->step_count, sizeof *steps);
    if (!steps)
        return clr_fail_memory(reader->error);
    pipeline->steps = steps;
    if (!list.json)
        return read_step(reader, node, tuned && tuned->step_count == 1 ? tuned->steps : NULL,
                         steps);
    for (const char *const *key = keys; *key; key++) {
        clr_json_node beside = clr_json_node_member(node, *key);
        if (beside.json && (tuned || strcmp(*key, "args") != 0))
            return clr_json_node_fail(&beside, reader->error, "belongs in each of the \"steps\"");
    }
    for (size_t s = 0; s < count; s++) {
        clr_json_node item = clr_json_node_item(&list, s);
        CLR_TRY(clr_json_node_check_keys(&item, "a step", keys, reader->error));
        CLR_TRY(read_step(reader, &item, NULL, &steps[s]));
    }
    return CLREC_OK;
}

clrec_status clr_read_pipeline(clr_reader *reader, const clr_json_node *node,
                               const clr_pipeline *tuned, clr_pipeline *pipeline)
{
    clr_json_node source = clr_json_node_member(node, "source");
    clr_json_node options = clr_json_node_member(node, "options");
    if (tuned)
        *pipeline = *tuned;
    if (!tuned || source.json)
        CLR_TRY(read_source(reader, &source, &pipeline->source));
    /* Equal sources share a pointer, so that a launch can compare them cheaply. */
    if (tuned && strcmp(pipeline->source, tuned->source) == 0)
        pipeline->source = tuned->source;
    if (!tuned || options.json)
        CLR_TRY(read_options(reader, &options, &pipeline->options));
    pipeline->key = clr_pipeline_key(pipeline);
    return read_steps(reader, node, tuned, pipeline);
}
