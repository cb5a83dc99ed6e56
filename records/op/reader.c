/* The expressions of a document, and the names that each may read. */
#include "records/op/reader.h"

#include <string.h>

static clrec_status resolve_hw(clr_reader *reader, const char *name, size_t *slot,
                               clrec_error *error)
{
    clr_op *op = reader->op;
    size_t at = 0;
    while (at < op->hw_count && strcmp(op->hw_names[at], name) != 0)
        at++;
    if (at == CLR_MAX_HW_NAMES)
        return clr_fail(error, CLREC_BAD_INPUT, "a spec may read at most %d hw.* values",
                        CLR_MAX_HW_NAMES);
    if (at == op->hw_count) {
        reader->hw_names[at] = clr_arena_copy(&op->arena, name, strlen(name));
        if (!reader->hw_names[at])
            return clr_fail_memory(error);
        op->hw_count++;
    }
    *slot = op->shape_count + op->param_count + at;
    return CLREC_OK;
}

static clrec_status unknown_name(const clr_reader *reader, const char *name, clrec_error *error)
{
    const clr_op *op = reader->op;
    if (json_object_get(json_object_get(op->document, "defines"), name))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s is a define, which only the kernel sees; to use it here, make it a "
                        "parameter with one value",
                        name);
    const char *known[CLR_MAX_SHAPE_NAMES + CLR_MAX_PARAMS + 1];
    size_t count = 0;
    for (size_t i = 0; i < op->shape_count; i++)
        known[count++] = op->shape_names[i];
    for (size_t i = 0; reader->reads == CLR_READS_PARAMS && i < op->param_count; i++)
        known[count++] = op->params[i].name;
    if (reader->reads == CLR_READS_INDEX)
        known[count++] = "i";
    clr_text hint = {0};
    clr_suggest(&hint, name, known, count, "the names here are");
    clrec_status status =
        clr_fail(error, CLREC_BAD_INPUT, "unknown name \"%.80s\"%s", name, clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}

static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    clr_reader *reader = context;
    const clr_op *op = reader->op;
    if (strncmp(name, "hw.", 3) == 0)
        return resolve_hw(reader, name + 3, slot, error);
    if (reader->reads == CLR_READS_INDEX && strcmp(name, "i") == 0) {
        *slot = op->shape_count + op->param_count + op->hw_count;
        if (*slot < reader->index_slot)
            reader->index_slot = *slot;
        return CLREC_OK;
    }
    for (*slot = 0; *slot < op->shape_count; ++*slot)
        if (strcmp(op->shape_names[*slot], name) == 0)
            return CLREC_OK;
    for (size_t p = 0; p < op->param_count; p++, ++*slot) {
        if (strcmp(op->params[p].name, name) != 0)
            continue;
        if (reader->reads == CLR_READS_PARAMS)
            return CLREC_OK;
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the parameter %s cannot be used here, since all variants share their "
                        "data, tolerances and lists of values; use a constraint, or a \"temp\" or "
                        "\"local\" argument",
                        name);
    }
    return unknown_name(reader, name, error);
}

static clrec_status note_hw_locations(clr_reader *reader, const clr_json_node *node, size_t first)
{
    clr_op *op = reader->op;
    if (first == op->hw_count)
        return CLREC_OK;
    clr_text path = {0};
    clr_json_node_print_path(&path, node);
    const char *copy = path.failed ? NULL : clr_arena_copy(&op->arena, path.data, path.size);
    clr_text_free(&path);
    while (first < op->hw_count)
        reader->hw_locations[first++] = copy;
    return copy ? CLREC_OK : clr_fail_memory(reader->error);
}

clrec_status clr_read_text(clr_reader *reader, const clr_json_node *node, const char *text,
                           clr_reads reads, const clr_expr **expr)
{
    reader->reads = reads;
    clr_scope scope = {resolve, reader};
    size_t known_hw = reader->op->hw_count;
    clrec_status status = clr_expr_compile(text, &scope, &reader->op->arena, expr, reader->error);
    if (status == CLREC_OK)
        return note_hw_locations(reader, node, known_hw);
    clr_json_node_prefix_error(node, reader->error);
    return status;
}

clrec_status clr_read_expr(clr_reader *reader, const clr_json_node *node, clr_reads reads,
                           const char *wanted, const clr_expr **expr)
{
    *expr = NULL;
    if (!node->json && !wanted)
        return CLREC_OK;
    if (json_is_string(node->json))
        return clr_read_text(reader, node, json_string_value(node->json), reads, expr);
    if (!json_is_number(node->json) && !json_is_boolean(node->json))
        return clr_json_node_expected(node, wanted ? wanted : "a number or an expression",
                                      reader->error);
    return clr_expr_constant(node->json, &reader->op->arena, expr, reader->error);
}

clrec_status clr_read_expr_list(clr_reader *reader, const clr_json_node *node,
                                const clr_expr **expr)
{
    size_t count;
    CLR_TRY(clr_json_node_list(node, CLR_MAX_ENTRIES, &count, reader->error));
    clr_text text = {0};
    clr_text_add(&text, "[");
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && i < count; i++) {
        clr_json_node item = clr_json_node_item(node, i);
        status = clr_read_expr(reader, &item, CLR_READS_PARAMS, "a number or an expression", expr);
        if (status == CLREC_OK)
            clr_text_printf(&text, "%s%s", i ? ", " : "", clr_expr_text(*expr));
    }
    clr_text_add(&text, "]");
    if (status == CLREC_OK)
        status = text.failed ? clr_fail_memory(reader->error)
                             : clr_read_text(reader, node, text.data, CLR_READS_PARAMS, expr);
    clr_text_free(&text);
    return status;
}

bool clr_reads_param(const clr_op *op, const clr_expr *expr)
{
    const size_t *slots = NULL;
    size_t count = expr ? clr_expr_slots(expr, &slots) : 0;
    for (size_t i = 0; i < count; i++)
        if (slots[i] >= op->shape_count && slots[i] < op->shape_count + op->param_count)
            return true;
    return false;
}
