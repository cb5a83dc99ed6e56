/* Reads what spans a spec's space: its shape, parameters, defines, constraints and `start`. */
#include "records/base/json.h"
#include "records/op/reader.h"
#include "records/op/source.h"

#include <string.h>

static clrec_status check_name(clr_reader *reader, const clr_json_node *node)
{
    if (!clr_is_identifier(node->key) || strlen(node->key) > CLR_MAX_NAME_LENGTH)
        return clr_json_node_fail(node, reader->error,
                                  "a name is at most %d ASCII letters, digits and underscores, and "
                                  "does not begin with a digit",
                                  CLR_MAX_NAME_LENGTH);
    return CLREC_OK;
}

static clrec_status no_names(void *context, const char *name, size_t *slot, clrec_error *error)
{
    (void)context;
    *slot = 0;
    return clr_fail(error, CLREC_NOT_FOUND, "a shape's default cannot use \"%.80s\"", name);
}

/* A word such as "float" stands for itself; any other string is a constant expression. */
static clrec_status read_default(clr_reader *reader, const clr_json_node *node, json_t **value)
{
    const char *text = json_string_value(node->json);
    if (!node->json || json_is_object(node->json))
        return clr_json_node_expected(node, "a default value", reader->error);
    if (!text || clr_is_identifier(text)) {
        *value = json_deep_copy(node->json);
        return CLREC_OK;
    }
    clr_arena scratch = {0};
    const clr_expr *expr;
    clr_value result;
    clrec_status status =
        clr_expr_compile(text, &(clr_scope){no_names, NULL}, &scratch, &expr, reader->error);
    if (status == CLREC_OK)
        status = clr_expr_eval(expr, NULL, &scratch, &result, reader->error);
    if (status == CLREC_OK)
        *value = clr_value_to_json(&result);
    clr_arena_free(&scratch);
    if (status == CLREC_OK || status == CLREC_NO_MEMORY)
        return status;
    return clr_json_node_fail(node, reader->error, "%s", reader->error->message);
}

clrec_status clr_read_shape(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node shape = clr_json_node_member(reader->root, "shape");
    size_t count;
    CLR_TRY(clr_json_node_object(&shape, CLR_MAX_SHAPE_NAMES, &count, reader->error));
    const char **names = clr_arena_alloc(&op->arena, count, sizeof *names);
    op->shape_names = names;
    op->default_shape = json_object();
    if (!names || !op->default_shape)
        return clr_fail_memory(reader->error);
    const char *name;
    json_t *value;
    json_object_foreach (shape.json, name, value) {
        clr_json_node member = clr_json_node_member(&shape, name);
        CLR_TRY(check_name(reader, &member));
        CLR_TRY(read_default(reader, &member, &value));
        if (json_object_set_new(op->default_shape, name, value) != 0)
            return clr_fail_memory(reader->error);
        names[op->shape_count++] = name;
    }
    return CLREC_OK;
}

static clrec_status read_values(clr_reader *reader, const clr_json_node *node,
                                const clr_expr **values)
{
    if (json_is_string(node->json))
        return clr_read_expr(reader, node, CLR_READS_SHAPE, NULL, values);
    if (!json_is_array(node->json))
        return clr_json_node_expected(node, "a list of values, or an expression that gives one",
                                      reader->error);
    size_t count;
    CLR_TRY(clr_json_node_list(node, CLR_MAX_VALUES, &count, reader->error));
    if (!count)
        return clr_json_node_fail(node, reader->error,
                                  "the list is empty; give at least one value");
    clrec_status status = clr_expr_constant(node->json, &reader->op->arena, values, reader->error);
    if (status != CLREC_OK)
        clr_json_node_prefix_error(node, reader->error);
    return status;
}

clrec_status clr_read_params(clr_reader *reader, clr_param **out)
{
    clr_op *op = reader->op;
    clr_json_node all = clr_json_node_member(reader->root, "params");
    size_t count;
    CLR_TRY(clr_json_node_object(&all, CLR_MAX_PARAMS, &count, reader->error));
    clr_param *params = *out = clr_arena_alloc(&op->arena, count, sizeof *params);
    if (!params)
        return clr_fail_memory(reader->error);
    op->params = params;
    const char *name;
    json_t *value;
    json_object_foreach (all.json, name, value)
        params[op->param_count++].name = name;
    for (size_t p = 0; p < op->param_count; p++) {
        clr_json_node member = clr_json_node_member(&all, params[p].name);
        CLR_TRY(check_name(reader, &member));
        if (json_object_get(op->default_shape, member.key))
            return clr_json_node_fail(&member, reader->error, "is in \"shape\" too; rename one");
        CLR_TRY(read_values(reader, &member, &params[p].values));
    }
    return CLREC_OK;
}

static clrec_status read_define(clr_reader *reader, const clr_json_node *node, clr_define *define)
{
    define->name = node->key;
    if (!clr_is_identifier(node->key))
        return check_name(reader, node);
    const char *text = json_string_value(node->json);
    if (json_object_get(json_object_get(reader->root->json, "params"), node->key) &&
        !(text && strcmp(text, "None") == 0))
        return clr_json_node_fail(node, reader->error, "is in \"params\" too; remove one");
    if (json_is_array(node->json))
        return clr_read_expr_list(reader, node, &define->value);
    clrec_status status =
        clr_read_expr(reader, node, CLR_READS_PARAMS, "a number or an expression", &define->value);
    if (status == CLREC_BAD_INPUT && text)
        clr_error_set(reader->error, status,
                      "%s\n  A define is an expression. For plain text, quote it: \"'%.80s'\"",
                      reader->error->message, text);
    return status;
}

clrec_status clr_read_defines(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node all = clr_json_node_member(reader->root, "defines");
    size_t count;
    CLR_TRY(clr_json_node_object(&all, CLR_MAX_ENTRIES, &count, reader->error));
    clr_define *defines = clr_arena_alloc(&op->arena, count, sizeof *defines);
    if (!defines)
        return clr_fail_memory(reader->error);
    op->defines = defines;
    const char *name;
    json_t *value;
    json_object_foreach (all.json, name, value) {
        clr_json_node member = clr_json_node_member(&all, name);
        CLR_TRY(read_define(reader, &member, &defines[op->define_count++]));
    }
    return CLREC_OK;
}

clrec_status clr_read_constraints(clr_reader *reader)
{
    clr_op *op = reader->op;
    clr_json_node all = clr_json_node_member(reader->root, "constraints");
    CLR_TRY(clr_json_node_list(&all, CLR_MAX_ENTRIES, &op->constraint_count, reader->error));
    /* With room for the one that op.c adds to a template of release 1. */
    const clr_expr **list = clr_arena_alloc(&op->arena, op->constraint_count + 1, sizeof *list);
    if (!list)
        return clr_fail_memory(reader->error);
    op->constraints = list;
    for (size_t i = 0; i < op->constraint_count; i++) {
        clr_json_node item = clr_json_node_item(&all, i);
        CLR_TRY(clr_read_expr(reader, &item, CLR_READS_PARAMS, "an expression", &list[i]));
    }
    clr_json_node guide = clr_json_node_member(reader->root, CLR_LISTS_ONLY_GUIDE);
    if (guide.json && !json_is_boolean(guide.json))
        return clr_json_node_expected(&guide, "true or false", reader->error);
    op->lists_only_guide = json_is_true(guide.json);
    return CLREC_OK;
}

clrec_status clr_check_variant(clr_reader *reader, const clr_json_node *node, bool complete)
{
    const clr_op *op = reader->op;
    const char *names[CLR_MAX_PARAMS + 1] = {0};
    for (size_t p = 0; p < op->param_count; p++)
        names[p] = op->params[p].name;
    CLR_TRY(clr_json_node_check_keys(node, "a variant", names, reader->error));
    for (size_t p = 0; p < op->param_count; p++) {
        json_t *value = json_object_get(node->json, names[p]);
        clr_json_node member = clr_json_node_member(node, names[p]);
        if ((complete && !value) || json_is_object(value))
            return clr_json_node_expected(&member, "a value of this parameter", reader->error);
    }
    return CLREC_OK;
}

clrec_status clr_read_start(clr_reader *reader)
{
    clr_json_node start = clr_json_node_member(reader->root, "start");
    size_t count;
    CLR_TRY(clr_json_node_list(&start, CLR_MAX_ENTRIES, &count, reader->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node item = clr_json_node_item(&start, i);
        CLR_TRY(clr_check_variant(reader, &item, true));
    }
    reader->op->start = start.json ? json_incref(start.json) : json_array();
    return reader->op->start ? CLREC_OK : clr_fail_memory(reader->error);
}
