/* Precedence climbing. Each function returns NULL or false once the parser has failed. */
#include "records/expr/function.h"
#include "records/expr/token.h"

#include <string.h>

typedef struct parser {
    const char *text;
    clr_token token;
    clr_arena *arena;
    unsigned brackets, depth;
    clrec_status status;
    clrec_error *error;
} parser;

#define FAIL(p, ...) ((p)->status = clr_fail((p)->error, CLREC_BAD_INPUT, __VA_ARGS__))

/* From the loosest to the tightest. */
enum level {
    CHOICE,
    OR,
    AND,
    NOT,
    COMPARE,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    UNARY,
    POWER
};

static const struct infix {
    const char *spelling;
    enum level level;
    unsigned code;
} infixes[] = {
    {"if", CHOICE, 0},
    {"or", OR, 0},
    {"and", AND, 0},
    {"<", COMPARE, CLR_ORDER_LESS},
    {"<=", COMPARE, CLR_ORDER_LESS | CLR_ORDER_EQUAL},
    {">", COMPARE, CLR_ORDER_GREATER},
    {">=", COMPARE, CLR_ORDER_GREATER | CLR_ORDER_EQUAL},
    {"==", COMPARE, CLR_ORDER_EQUAL},
    {"!=", COMPARE, CLR_NOT_EQUAL},
    {"in", COMPARE, CLR_RELATION_IN},
    {"not", COMPARE, CLR_RELATION_IN | CLR_RELATION_NOT},
    {"is", COMPARE, CLR_RELATION_IS},
    {"|", BIT_OR, CLR_BIT_OR},
    {"^", BIT_XOR, CLR_BIT_XOR},
    {"&", BIT_AND, CLR_BIT_AND},
    {"<<", SHIFT, CLR_SHIFT_LEFT},
    {">>", SHIFT, CLR_SHIFT_RIGHT},
    {"+", SUM, CLR_ADD},
    {"-", SUM, CLR_SUBTRACT},
    {"*", PRODUCT, CLR_MULTIPLY},
    {"/", PRODUCT, CLR_DIVIDE},
    {"//", PRODUCT, CLR_FLOOR_DIVIDE},
    {"%", PRODUCT, CLR_MODULO},
    {"**", POWER, CLR_POWER},
};

static clr_node *parse(parser *p, enum level level);

static bool at(const parser *p, const char *spelling)
{
    return p->status == CLREC_OK && clr_token_is(&p->token, spelling);
}

static const struct infix *find_infix(const parser *p)
{
    for (size_t i = 0; i < CLR_COUNT(infixes); i++)
        if (at(p, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

static bool advance(parser *p)
{
    if (p->status == CLREC_OK)
        p->status = clr_token_next(&p->token, p->arena, p->error);
    return p->status == CLREC_OK;
}

static bool take(parser *p, const char *spelling)
{
    return at(p, spelling) && advance(p);
}

static void unexpected(parser *p, const char *quote, const char *wanted)
{
    if (p->status != CLREC_OK)
        return;
    if (p->token.kind == CLR_TOKEN_END)
        FAIL(p, "expected %s%s%s, but the expression ends", quote, wanted, quote);
    else
        FAIL(p, "expected %s%s%s, not '%.*s'", quote, wanted, quote,
             p->token.size < 40 ? (int)p->token.size : 40, p->token.start);
}

static bool expect(parser *p, const char *spelling)
{
    if (!take(p, spelling))
        unexpected(p, "'", spelling);
    return p->status == CLREC_OK;
}

static clr_node *make(parser *p, clr_node_kind kind, size_t code)
{
    if (p->status != CLREC_OK)
        return NULL;
    clr_node *node = clr_arena_alloc(p->arena, 1, sizeof *node);
    if (!node)
        p->status = clr_fail_memory(p->error);
    else
        *node = (clr_node){.kind = kind,
                           .code = code,
                           .size = 1,
                           .height = 1,
                           .offset = (uint32_t)(p->token.start - p->text)};
    return node;
}

static void too_deep(parser *p)
{
    FAIL(p, "more than %d operators are applied to each other's results", CLR_EXPR_HEIGHT);
}

/* Makes `child` the sibling of `last`, or the first child if that is NULL. Returns the child. */
static clr_node *adopt(parser *p, clr_node *parent, clr_node *last, clr_node *child)
{
    if (!parent || !child || p->status != CLREC_OK)
        return NULL;
    if (child->height > CLR_EXPR_HEIGHT) {
        too_deep(p);
        return NULL;
    }
    *(last ? &last->next : &parent->first) = child;
    parent->child_count++;
    parent->size += child->size;
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    return child;
}

static clr_node *wrap(parser *p, clr_node_kind kind, size_t code, clr_node *a, clr_node *b)
{
    clr_node *node = make(p, kind, code);
    adopt(p, node, NULL, a);
    adopt(p, node, a, b);
    return p->status == CLREC_OK ? node : NULL;
}

static clr_node *parse_name(parser *p, clr_node_kind kind)
{
    if (p->token.kind != CLR_TOKEN_NAME)
        unexpected(p, "", "a name");
    clr_node *node = make(p, kind, 0);
    if (!node)
        return NULL;
    node->name = clr_arena_copy(p->arena, p->token.start, p->token.size);
    if (!node->name)
        p->status = clr_fail_memory(p->error);
    return advance(p) ? node : NULL;
}

static clr_node *parse_comprehension(parser *p, clr_node *element, bool generator)
{
    clr_node *node = make(p, CLR_NODE_COMPREHENSION, generator);
    clr_node *last = adopt(p, node, NULL, element);
    while (last) {
        clr_node *clause;
        if (take(p, "for")) {
            clause = parse_name(p, CLR_NODE_FOR);
            expect(p, "in");
        } else if (take(p, "if")) {
            clause = make(p, CLR_NODE_IF, 0);
        } else {
            break;
        }
        adopt(p, clause, NULL, parse(p, OR));
        last = adopt(p, node, last, clause);
    }
    return p->status == CLREC_OK ? node : NULL;
}

/* From an opening bracket to `closer`. A lone item without a comma sets *bare. */
static bool parse_items(parser *p, clr_node *parent, const char *closer, bool *bare)
{
    if (++p->brackets > CLR_EXPR_BRACKETS)
        FAIL(p, "brackets are nested more than %d deep", CLR_EXPR_BRACKETS);
    advance(p);
    *bare = false;
    clr_node *last = NULL;
    while (p->status == CLREC_OK && !at(p, closer)) {
        clr_node *item = parse(p, CHOICE);
        bool loop = !last && at(p, "for");
        if (loop)
            item = parse_comprehension(p, item, *closer == ')');
        bool comma = !loop && take(p, ",");
        *bare = !last && !comma && (loop || *closer == ')');
        last = adopt(p, parent, last, item);
        if (!comma)
            break;
    }
    p->brackets--;
    return expect(p, closer);
}

static clr_node *parse_list(parser *p, const char *closer)
{
    clr_node *list = make(p, CLR_NODE_LIST, 0);
    bool bare;
    if (!list || !parse_items(p, list, closer, &bare))
        return NULL;
    return bare ? list->first : list;
}

static clr_node *parse_call(parser *p, clr_node *node)
{
    const clr_function *function = NULL;
    const char *name = node->name;
    bool bare;
    p->status = clr_function_find(name, &function, p->error);
    if (p->status == CLREC_OK && !parse_items(p, node, ")", &bare))
        return NULL;
    if (p->status == CLREC_OK)
        p->status = clr_function_check_count(function, node->child_count, p->error);
    if (p->status != CLREC_OK) {
        p->token.start = p->text + node->offset;
        return NULL;
    }
    node->kind = CLR_NODE_CALL;
    node->function = function;
    return node;
}

static clr_node *parse_atom(parser *p)
{
    if (p->token.kind == CLR_TOKEN_LITERAL) {
        clr_node *node = make(p, CLR_NODE_CONSTANT, 0);
        if (node)
            node->value = p->token.value;
        return advance(p) ? node : NULL;
    }
    if (p->token.kind == CLR_TOKEN_NAME) {
        clr_node *node = parse_name(p, CLR_NODE_SLOT);
        return node && at(p, "(") ? parse_call(p, node) : node;
    }
    if (at(p, "(") || at(p, "["))
        return parse_list(p, at(p, "(") ? ")" : "]");
    unexpected(p, "", "a value");
    return NULL;
}

static clr_node *parse_operand(parser *p, enum level level)
{
    if (level <= NOT && take(p, "not"))
        return wrap(p, CLR_NODE_NOT, 0, parse(p, NOT), NULL);
    size_t sign = (unsigned char)*p->token.start;
    if (take(p, "-") || take(p, "+") || take(p, "~"))
        return wrap(p, CLR_NODE_UNARY, sign, parse(p, UNARY), NULL);
    clr_node *node = parse_atom(p);
    while (node && take(p, "[")) {
        node = wrap(p, CLR_NODE_INDEX, 0, node, parse(p, CHOICE));
        expect(p, "]");
    }
    return node;
}

static clr_node *parse_related(parser *p, unsigned relation)
{
    if (relation & CLR_RELATION_NOT)
        expect(p, "in");
    else if (relation == CLR_RELATION_IS && take(p, "not"))
        relation |= CLR_RELATION_NOT;
    /* A set after `in` is parsed as a list, since `in` treats both alike. */
    bool set = relation & CLR_RELATION_IN && at(p, "{");
    clr_node *node = set ? parse_list(p, "}") : parse(p, BIT_OR);
    if (!node)
        return NULL;
    node->relation = relation;
    if (relation & CLR_RELATION_IS &&
        (node->kind != CLR_NODE_CONSTANT || node->value.kind > CLR_VALUE_BOOL))
        FAIL(p, "'is' compares with None, True or False; write '==' for other values");
    return node;
}

/* `and`, `or` and comparisons take any number of operands. */
static clr_node *parse_chain(parser *p, clr_node *left, enum level level)
{
    clr_node_kind kind = level == OR ? CLR_NODE_OR : level == AND ? CLR_NODE_AND : CLR_NODE_COMPARE;
    clr_node *node = make(p, kind, 0);
    clr_node *last = adopt(p, node, NULL, left);
    const struct infix *infix;
    while ((infix = find_infix(p)) && infix->level == level && advance(p))
        last = adopt(p, node, last,
                     level == COMPARE ? parse_related(p, infix->code) : parse(p, level + 1));
    return node;
}

static clr_node *parse_choice(parser *p, clr_node *if_true)
{
    clr_node *condition = parse(p, OR);
    clr_node *node = wrap(p, CLR_NODE_CHOICE, 0, if_true, condition);
    if (expect(p, "else"))
        adopt(p, node, condition, parse(p, CHOICE));
    return node;
}

/* Reads operators of this level and tighter. */
static clr_node *parse(parser *p, enum level level)
{
    if (p->status == CLREC_OK && p->depth > CLR_EXPR_HEIGHT)
        too_deep(p);
    if (p->status != CLREC_OK)
        return NULL;
    p->depth++;
    clr_node *node = parse_operand(p, level);
    const struct infix *infix;
    while ((infix = find_infix(p)) && infix->level >= level) {
        if (infix->level > CHOICE && infix->level <= COMPARE) {
            node = parse_chain(p, node, infix->level);
            continue;
        }
        advance(p);
        if (infix->level == CHOICE)
            node = parse_choice(p, node);
        else
            node = wrap(p, CLR_NODE_BINARY, infix->code, node,
                        parse(p, infix->level == POWER ? UNARY : infix->level + 1));
    }
    p->depth--;
    return p->status == CLREC_OK ? node : NULL;
}

clrec_status clr_parse_expression(const char *text, clr_arena *arena, clr_node **root,
                                  size_t *error_offset, clrec_error *error)
{
    parser p = {.text = text, .token = {.start = text}, .arena = arena, .error = error};
    advance(&p);
    *root = parse(&p, CHOICE);
    if (at(&p, ",")) {
        clr_node *last = *root;
        *root = wrap(&p, CLR_NODE_LIST, 0, last, NULL);
        while (take(&p, ",") && p.token.kind != CLR_TOKEN_END)
            last = adopt(&p, *root, last, parse(&p, CHOICE));
    }
    if (p.token.kind != CLR_TOKEN_END)
        unexpected(&p, "", "an operator");
    *error_offset = (size_t)(p.token.start - text);
    return p.status;
}
