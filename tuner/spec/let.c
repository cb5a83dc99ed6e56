#include "tuner/spec/let.h"

#include "records/expr/expr.h"
#include "records/op/json_node.h"
#include "records/op/op.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 256 };

/* Wherever one of these keys stands, the strings below it are expressions. */
static const char *const expression_keys[] = {
    "constraints", "when",   "global", "local",  "offset",   "size",   "value",
    "width",       "height", "depth",  "layers", "fill",     "expect", "random",
    "rtol",        "atol",   "flops",  "bytes",  "compiler", NULL};

/* These hold values that are taken as written, under keys that the user chooses. */
static const char *const literal_keys[] = {"let", "shape", "start", "params", NULL};

/* Words that already mean something where an expression stands. */
static const char *const reserved_words[] = {"and",  "or",   "not", "in",     "is",
                                             "if",   "else", "for", "True",   "False",
                                             "None", "hw",   "i",   "random", NULL};

typedef struct expander {
    json_t *texts;      /* each name's expression, itself expanded */
    size_t total_bytes; /* of all the expanded expressions */
    clrec_error *error;
} expander;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static const json_t *find_token(const json_t *object, const char *token, size_t length)
{
    char name[CLR_MAX_NAME_LENGTH + 1] = "";
    if (length < sizeof name)
        memcpy(name, token, length);
    return json_object_get(object, name);
}

/* The variables of the expression's loops, as the keys of a new object. */
static json_t *loop_variables(const char *text)
{
    json_t *variables = clr_must(json_object());
    bool after_for = false;
    for (size_t length; (length = clr_source_token(&text)) != 0; text += length) {
        if (after_for) {
            char *name = clr_must(clr_format("%.*s", (int)length, text));
            json_object_set_new(variables, name, json_true());
            free(name);
        }
        after_for = clr_source_token_is(text, length, "for");
    }
    return variables;
}

static bool names_any(const char *text, const json_t *names)
{
    for (size_t length; (length = clr_source_token(&text)) != 0; text += length)
        if (find_token(names, text, length))
            return true;
    return false;
}

/* The expression that the token stands for, or NULL. Members and functions are no such tokens. */
static const char *text_of(const expander *e, const char *whole, const char *token, size_t length)
{
    const char *next = token + length;
    clr_source_token(&next);
    if ((token > whole && token[-1] == '.') || *next == '(' || *next == '.')
        return NULL;
    return json_string_value(find_token(e->texts, token, length));
}

static clrec_status substitute(const expander *e, const clr_json_node *node,
                               const json_t *variables, clr_text *out)
{
    const char *whole = json_string_value(node->json), *pending = whole, *at = whole;
    for (size_t length; (length = clr_source_token(&at)) != 0; at += length) {
        const char *text = text_of(e, whole, at, length);
        if (!text)
            continue;
        if (find_token(variables, at, length) || names_any(text, variables))
            return clr_json_node_fail(node, e->error,
                                      "a loop's variable hides \"%.*s\" or a name that it uses; "
                                      "rename the variable",
                                      (int)length, at);
        clr_text_append(out, pending, (size_t)(at - pending));
        clr_text_printf(out, "(%s)", text);
        pending = at + length;
        if (out->size > CLR_EXPR_TEXT_BYTES || e->total_bytes + out->size > CLR_MAX_JSON_BYTES)
            return clr_json_node_fail(node, e->error,
                                      "is too long once the names of \"let\" are written out");
    }
    clr_text_add(out, pending);
    return out->failed ? clr_fail_memory(e->error) : CLREC_OK;
}

static clrec_status expand_string(expander *e, const clr_json_node *node)
{
    /* The parser refuses it, and says why. */
    if (json_string_length(node->json) > CLR_EXPR_TEXT_BYTES)
        return CLREC_OK;
    clr_text text = {0};
    json_t *variables = loop_variables(json_string_value(node->json));
    clrec_status status = substitute(e, node, variables, &text);
    json_decref(variables);
    if (status == CLREC_OK && json_string_set(node->json, clr_text_string(&text)) != 0)
        status = clr_fail_memory(e->error);
    e->total_bytes += text.size;
    clr_text_free(&text);
    return status;
}

/* Expands the expressions at and below `node`. The parser has limited the depth. */
static clrec_status expand_tree(expander *e, const clr_json_node *node, bool is_expression)
{
    if (json_is_string(node->json))
        return is_expression ? expand_string(e, node) : CLREC_OK;
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        clr_json_node item = clr_json_node_item(node, i);
        CLR_TRY(expand_tree(e, &item, is_expression));
    }
    const char *owner = node->key && !node->parent->parent ? node->key : "";
    bool defines = strcmp(owner, "defines") == 0, params = strcmp(owner, "params") == 0;
    const char *key;
    json_t *value;
    json_object_foreach (node->json, key, value) {
        clr_json_node member = clr_json_node_member(node, key);
        if (defines || params)
            CLR_TRY(expand_tree(e, &member, defines || json_is_string(value)));
        else if (!is_among(key, literal_keys) || (!node->parent && strcmp(key, "params") == 0))
            CLR_TRY(expand_tree(e, &member, is_among(key, expression_keys)));
    }
    return CLREC_OK;
}

static clrec_status any_name(void *context, const char *name, size_t *slot, clrec_error *error)
{
    const json_t *let = context;
    *slot = 0;
    if (json_object_get(let, name))
        return clr_fail(error, CLREC_BAD_INPUT, "\"%s\" must come earlier in \"let\"", name);
    return CLREC_OK;
}

/* Reports bad syntax where it was written. Other names are checked where the name is used. */
static clrec_status check_syntax(const clr_json_node *node, clrec_error *error)
{
    clr_arena scratch = {0};
    const clr_expr *expr;
    clrec_status status =
        clr_expr_compile(json_string_value(node->json), &(clr_scope){any_name, node->parent->json},
                         &scratch, &expr, error);
    clr_arena_free(&scratch);
    if (status != CLREC_OK)
        clr_json_node_prefix_error(node, error);
    return status;
}

static clrec_status read_name(expander *e, const json_t *spec, const clr_json_node *node)
{
    if (!clr_is_identifier(node->key) || strlen(node->key) > CLR_MAX_NAME_LENGTH ||
        is_among(node->key, reserved_words))
        return clr_json_node_fail(node, e->error, "cannot be a name; choose another");
    static const char *const others[] = {"shape", "params"};
    for (size_t i = 0; i < CLR_COUNT(others); i++)
        if (json_object_get(json_object_get(spec, others[i]), node->key))
            return clr_json_node_fail(node, e->error, "is in \"%s\" too; rename one", others[i]);
    if (json_is_number(node->json)) {
        char *number = clr_must(json_dumps(node->json, JSON_ENCODE_ANY));
        json_object_set_new(e->texts, node->key, clr_must(json_string(number)));
        free(number);
        return CLREC_OK;
    }
    if (!json_is_string(node->json))
        return clr_json_node_expected(node, "a number or an expression", e->error);
    CLR_TRY(expand_string(e, node));
    CLR_TRY(check_syntax(node, e->error));
    json_object_set(e->texts, node->key, node->json);
    return CLREC_OK;
}

static clrec_status expand_spec(expander *e, const clr_json_node *root, const clr_json_node *let)
{
    size_t count;
    CLR_TRY(clr_json_node_object(let, MAX_NAMES, &count, e->error));
    const char *name;
    json_t *value;
    json_object_foreach (let->json, name, value) {
        clr_json_node member = clr_json_node_member(let, name);
        CLR_TRY(read_name(e, root->json, &member));
    }
    return count ? expand_tree(e, root, false) : CLREC_OK;
}

clrec_status clr_expand_let(json_t *spec, clrec_error *error)
{
    clr_json_node root = {.json = spec}, let = clr_json_node_member(&root, "let");
    expander e = {.texts = clr_must(json_object()), .error = error};
    clrec_status status = expand_spec(&e, &root, &let);
    json_decref(e.texts);
    if (status == CLREC_OK)
        json_object_del(spec, "let");
    return status;
}
