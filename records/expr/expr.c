/* Binds a parsed expression's names, folds its constants, and writes its error messages. */
#include "records/expr/function.h"

#include <stdlib.h>
#include <string.h>

struct clr_expr {
    const clr_node *root;
    const char *text;
    size_t *slots;
    const char **names; /* of the slots */
    size_t slot_count;
};

enum { QUOTED_BYTES = 300, SHOWN_VALUE_BYTES = 60 };

typedef struct binder {
    const clr_scope *scope;
    clr_arena *arena;
    const char *locals[CLR_EXPR_LOOPS];
    size_t error_offset;
    clrec_error *error;
} binder;

/* How much of the text to show, cut between characters. */
static int shown_bytes(const char *text, size_t max_count)
{
    size_t size = strnlen(text, max_count);
    while (size && (text[size] & 0xC0) == 0x80)
        size--;
    return (int)size;
}

static clrec_status bind_name(binder *b, clr_node *node, size_t local_count)
{
    while (local_count--) {
        if (strcmp(b->locals[local_count], node->name) == 0) {
            node->kind = CLR_NODE_LOCAL;
            node->code = local_count;
            return CLREC_OK;
        }
    }
    b->error_offset = node->offset;
    if (!b->scope || !b->scope->resolve)
        return clr_fail(b->error, CLREC_BAD_INPUT, "unknown name '%.60s'", node->name);
    return b->scope->resolve(b->scope->context, node->name, &node->code, b->error);
}

/*
 * Folds constants such as -1, 2**10 and [1, 2, 4]. One that fails is left as it is, since it may
 * never be evaluated.
 */
static clrec_status fold(binder *b, clr_node *node)
{
    bool list = node->kind == CLR_NODE_LIST;
    if (!list && node->kind != CLR_NODE_UNARY && node->kind != CLR_NODE_BINARY)
        return CLREC_OK;
    for (const clr_node *child = node->first; child; child = child->next)
        if (child->kind != CLR_NODE_CONSTANT || (!list && child->value.kind >= CLR_VALUE_STRING))
            return CLREC_OK;
    clr_eval eval = {.scratch = b->arena};
    clr_value value;
    if (!clr_eval_node(&eval, node, &value))
        return eval.status == CLREC_NO_MEMORY ? clr_fail_memory(b->error) : CLREC_OK;
    node->kind = CLR_NODE_CONSTANT;
    node->value = value;
    node->first = NULL;
    node->child_count = 0;
    node->size = 1;
    return CLREC_OK;
}

static clrec_status bind_tree(binder *b, clr_node *node, size_t local_count)
{
    if (node->kind == CLR_NODE_SLOT)
        return bind_name(b, node, local_count);
    /* A comprehension's element comes first, but sees the variables of all of its clauses. */
    clr_node *element = node->kind == CLR_NODE_COMPREHENSION ? node->first : NULL;
    for (clr_node *child = element ? element->next : node->first; child; child = child->next) {
        CLR_TRY(bind_tree(b, child, local_count));
        if (child->kind != CLR_NODE_FOR)
            continue;
        b->error_offset = child->offset;
        if (local_count == CLR_EXPR_LOOPS)
            return clr_fail(b->error, CLREC_BAD_INPUT, "loops are nested more than %d deep",
                            CLR_EXPR_LOOPS);
        child->code = local_count;
        b->locals[local_count++] = child->name;
    }
    return element ? bind_tree(b, element, local_count) : fold(b, node);
}

/* Counts the uses of variables, and lists each variable once if `expr` has room. */
static size_t gather(const clr_node *node, clr_expr *expr)
{
    if (node->kind == CLR_NODE_SLOT && expr->slots) {
        size_t i = 0;
        while (i < expr->slot_count && expr->slots[i] != node->code)
            i++;
        expr->slots[i] = node->code;
        expr->names[i] = node->name;
        expr->slot_count += i == expr->slot_count;
    }
    size_t uses = node->kind == CLR_NODE_SLOT;
    const clr_node *child = node->first;
    for (uint32_t i = 0; i < node->child_count; i++, child = child->next)
        uses += gather(child, expr);
    return uses;
}

/* `root` and `text` may be NULL because memory ran out. */
static clrec_status finish(const clr_node *root, const char *text, clr_arena *arena,
                           const clr_expr **expr, clrec_error *error)
{
    clr_expr *made = clr_arena_alloc(arena, 1, sizeof *made);
    if (!made || !root || !text)
        return clr_fail_memory(error);
    *made = (clr_expr){.root = root, .text = text};
    size_t uses = gather(root, made);
    made->slots = clr_arena_alloc(arena, uses, sizeof *made->slots);
    made->names = clr_arena_alloc(arena, uses, sizeof *made->names);
    if (!made->slots || !made->names)
        return clr_fail_memory(error);
    gather(root, made);
    *expr = made;
    return CLREC_OK;
}

clrec_status clr_expr_compile(const char *text, const clr_scope *scope, clr_arena *arena,
                              const clr_expr **expr, clrec_error *error)
{
    *expr = NULL;
    size_t size = strnlen(text, CLR_EXPR_TEXT_BYTES + 1);
    if (size > CLR_EXPR_TEXT_BYTES)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "\"%.*s...\": an expression may have at most %d bytes",
                        shown_bytes(text, SHOWN_VALUE_BYTES), text, CLR_EXPR_TEXT_BYTES);
    binder b = {.scope = scope, .arena = arena, .error = error};
    clr_node *root;
    clrec_status status = clr_parse_expression(text, arena, &root, &b.error_offset, error);
    if (status == CLREC_OK)
        status = bind_tree(&b, root, 0);
    if (status == CLREC_OK)
        return finish(root, clr_arena_copy(arena, text, size), arena, expr, error);
    size_t column = 1;
    for (size_t i = 0; i < b.error_offset; i++)
        column += (text[i] & 0xC0) != 0x80;
    int shown = shown_bytes(text, QUOTED_BYTES);
    clr_error_prefix(error, "\"%.*s%s\", column %zu", shown, text, text[shown] ? "..." : "",
                     column);
    return status;
}

clrec_status clr_expr_constant(const json_t *value, clr_arena *arena, const clr_expr **expr,
                               clrec_error *error)
{
    *expr = NULL;
    clr_node *node = clr_arena_alloc(arena, 1, sizeof *node);
    if (!node)
        return clr_fail_memory(error);
    *node = (clr_node){.kind = CLR_NODE_CONSTANT, .size = 1, .height = 1};
    CLR_TRY(clr_value_from_json(value, arena, &node->value, error));
    clr_text repr = {0};
    clr_value_repr(&repr, &node->value);
    const char *text = repr.failed ? NULL : clr_arena_copy(arena, repr.data, repr.size);
    clr_text_free(&repr);
    return finish(node, text, arena, expr, error);
}

/* Turns "division by zero" into "\"a % b\" with a = 4, b = 0: division by zero". */
__attribute__((noinline)) static void explain(const clr_expr *expr, const clr_value *slots,
                                              clrec_error *error)
{
    clr_text where = {0};
    int shown = shown_bytes(expr->text, QUOTED_BYTES);
    clr_text_printf(&where, "\"%.*s%s\"", shown, expr->text, expr->text[shown] ? "..." : "");
    for (size_t i = 0; i < expr->slot_count && where.size < sizeof error->message / 2; i++) {
        clr_text value = {0};
        clr_value_repr(&value, &slots[expr->slots[i]]);
        const char *repr = clr_text_string(&value);
        shown = shown_bytes(repr, SHOWN_VALUE_BYTES);
        clr_text_printf(&where, "%s %.60s = %.*s%s", i ? "," : " with", expr->names[i], shown, repr,
                        repr[shown] ? "..." : "");
        clr_text_free(&value);
    }
    clr_error_prefix(error, "%s", clr_text_string(&where));
    clr_text_free(&where);
}

clrec_status clr_expr_eval(const clr_expr *expr, const clr_value *slots, clr_arena *scratch,
                           clr_value *result, clrec_error *error)
{
    clr_eval eval = {.slots = slots, .scratch = scratch, .error = error};
    if (clr_eval_node(&eval, expr->root, result))
        return CLREC_OK;
    if (error)
        explain(expr, slots, error);
    return clr_failure(eval.status);
}

clrec_status clr_expr_eval_counted(const clr_expr *expr, const clr_value *slots, clr_arena *scratch,
                                   clr_value *result, uint64_t *steps)
{
    clr_eval eval = {.slots = slots, .scratch = scratch};
    bool done = clr_eval_node(&eval, expr->root, result);
    *steps += eval.steps + expr->root->size;
    return done ? CLREC_OK : clr_failure(eval.status);
}

const clr_node *clr_expr_root(const clr_expr *expr)
{
    return expr->root;
}

const char *clr_expr_text(const clr_expr *expr)
{
    return expr->text;
}

size_t clr_expr_slots(const clr_expr *expr, const size_t **slots)
{
    *slots = expr->slots;
    return expr->slot_count;
}

size_t clr_expr_term_count(const clr_expr *expr)
{
    return expr->root->kind == CLR_NODE_AND ? expr->root->child_count : 1;
}

clrec_status clr_expr_terms(const clr_expr *expr, size_t first, size_t count, clr_arena *arena,
                            const clr_expr **part, clrec_error *error)
{
    *part = expr;
    if (count == clr_expr_term_count(expr))
        return CLREC_OK;
    clr_node *term = expr->root->first;
    while (first--)
        term = term->next;
    clr_node *root = count > 1 ? clr_arena_alloc(arena, 1, sizeof *root) : term;
    if (root && count > 1) {
        *root = (clr_node){.kind = CLR_NODE_AND, .first = term, .child_count = (uint32_t)count};
        for (; count--; term = term->next)
            root->size += term->size;
    }
    return finish(root, expr->text, arena, part, error);
}

/* A copy in which fixed slots, and arithmetic on nothing else, are constants. NULL without memory.
 */
static clr_node *fold_fixed(const clr_node *node, const clr_value *slots, size_t free_count,
                            clr_arena *arena)
{
    clr_node *copy = clr_arena_alloc(arena, 1, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *node;
    copy->next = NULL;
    if (node->kind == CLR_NODE_COMPREHENSION)
        return copy;
    bool is_fixed = node->kind != CLR_NODE_SLOT || node->code >= free_count;
    const clr_node *child = node->first;
    clr_node **link = &copy->first;
    for (uint32_t i = 0; i < node->child_count; i++, child = child->next, link = &(*link)->next) {
        if (!(*link = fold_fixed(child, slots, free_count, arena)))
            return NULL;
        is_fixed &= (*link)->kind == CLR_NODE_CONSTANT &&
                    (node->kind != CLR_NODE_BINARY || (*link)->value.kind < CLR_VALUE_STRING);
    }
    /* A range may be huge, and is only cheap where it is never made. */
    clr_eval eval = {.slots = slots, .scratch = arena};
    clr_value value;
    if (!is_fixed || (node->kind == CLR_NODE_CALL && clr_function_is_range(node->function)))
        return copy;
    if (clr_eval_node(&eval, copy, &value))
        *copy = (clr_node){
            .kind = CLR_NODE_CONSTANT, .relation = node->relation, .size = 1, .value = value};
    return eval.status == CLREC_NO_MEMORY ? NULL : copy;
}

clrec_status clr_expr_specialize(const clr_expr *expr, const clr_value *slots, size_t free_count,
                                 clr_arena *arena, const clr_expr **specialized, clrec_error *error)
{
    return finish(fold_fixed(expr->root, slots, free_count, arena), expr->text, arena, specialized,
                  error);
}
