/* The table of functions, and those that work on lists. */
#include "records/expr/function.h"

#include <math.h>
#include <string.h>

bool clr_range_make(const clr_call *call, clr_range *range)
{
    int64_t bounds[3] = {0, 0, 1};
    for (size_t i = 0; i < call->count && i < CLR_COUNT(bounds); i++) {
        if (!clr_value_is_integer(&call->args[i]))
            return clr_call_bad_argument(call, &call->args[i]);
        bounds[call->count == 1 ? 1 : i] = call->args[i].integer;
    }
    *range = (clr_range){.start = bounds[0], .step = bounds[2]};
    if (!range->step)
        return clr_eval_fail(call->eval, "the step of range() is zero");
    int64_t low = bounds[range->step < 0], high = bounds[range->step > 0];
    if (low < high)
        range->count = ((uint64_t)high - (uint64_t)low - 1) / clr_magnitude(range->step) + 1;
    return true;
}

bool clr_range_contains(const clr_range *range, const clr_value *value)
{
    bool whole = value->kind == CLR_VALUE_REAL && value->real >= -0x1p63 && value->real < 0x1p63 &&
                 value->real == floor(value->real);
    if (!whole && !clr_value_is_integer(value))
        return false;
    int64_t item = whole ? (int64_t)value->real : value->integer;
    int64_t low = range->step > 0 ? range->start : item;
    int64_t high = range->step > 0 ? item : range->start;
    uint64_t distance = (uint64_t)high - (uint64_t)low, stride = clr_magnitude(range->step);
    return stride && low <= high && distance % stride == 0 && distance / stride < range->count;
}

static bool call_range(const clr_call *call, clr_value *result)
{
    clr_range range = {0};
    if (!clr_range_make(call, &range) || !clr_eval_check_weight(call->eval, range.count))
        return false;
    clr_value *items = clr_eval_alloc(call->eval, (size_t)range.count, sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < range.count; i++)
        items[i] = clr_range_at(&range, i);
    *result = (clr_value){.kind = CLR_VALUE_LIST, .count = (size_t)range.count, .items = items};
    return true;
}

static bool call_list(const clr_call *call, clr_value *result)
{
    *result = (clr_value){.kind = CLR_VALUE_LIST};
    return !call->count || clr_eval_items(call->eval, call->args, result);
}

static bool call_len(const clr_call *call, clr_value *result)
{
    clr_value list;
    if (!clr_eval_items(call->eval, call->args, &list))
        return false;
    *result = clr_value_int((int64_t)list.count);
    return true;
}

/* min and max. `variant` is the clr_order in which an item replaces the best so far. */
static bool call_extreme(const clr_call *call, clr_value *result)
{
    clr_value list = {.kind = CLR_VALUE_LIST, .count = call->count, .items = call->args};
    if (call->count == 1 && !clr_eval_items(call->eval, call->args, &list))
        return false;
    if (!list.count)
        return clr_eval_fail(call->eval, "%s() of an empty list", call->function->name);
    *result = list.items[0];
    for (size_t i = 1; i < list.count; i++) {
        bool better;
        if (!clr_eval_relation(call->eval, (unsigned)call->function->variant, &list.items[i],
                               result, &better))
            return false;
        if (better)
            *result = list.items[i];
    }
    return clr_eval_spend(call->eval, list.count);
}

/* Combines a list's items with the clr_operator in `variant`. */
static bool call_reduce(const clr_call *call, clr_value *result)
{
    clr_operator op = (clr_operator)call->function->variant;
    clr_value list;
    if (!clr_eval_items(call->eval, call->args, &list))
        return false;
    *result = call->count > 1 ? call->args[1] : clr_value_int(op == CLR_MULTIPLY);
    if (result->kind == CLR_VALUE_STRING)
        return clr_call_bad_argument(call, result);
    for (size_t i = 0; i < list.count; i++)
        if (!clr_eval_binary(call->eval, op, result, &list.items[i], result))
            return false;
    return clr_eval_spend(call->eval, list.count);
}

/* all and any. `variant` is the truth value that decides the answer. */
static bool call_quantifier(const clr_call *call, clr_value *result)
{
    bool settles = call->function->variant;
    clr_value list;
    if (!clr_eval_items(call->eval, call->args, &list))
        return false;
    size_t i = 0;
    while (i < list.count && clr_value_truth(&list.items[i]) != settles)
        i++;
    *result = clr_value_bool((i < list.count) == settles);
    return clr_eval_spend(call->eval, i);
}

static bool call_bool(const clr_call *call, clr_value *result)
{
    *result = clr_value_bool(call->count && clr_value_truth(call->args));
    return true;
}

static bool call_str(const clr_call *call, clr_value *result)
{
    enum { PRINT_STEPS = 64, PRINT_REAL_STEPS = 1024 };
    *result = call->args[0];
    if (result->kind == CLR_VALUE_STRING)
        return true;
    /* Python prints tuples, ranges and lists differently, and they are all lists here. */
    if (result->kind == CLR_VALUE_LIST)
        return clr_call_bad_argument(call, result);
    if (!clr_eval_spend(call->eval,
                        result->kind == CLR_VALUE_REAL ? PRINT_REAL_STEPS : PRINT_STEPS))
        return false;
    clr_text text = {0};
    clr_value_repr(&text, call->args);
    if (text.failed)
        call->eval->status = clr_fail_memory(call->eval->error);
    bool made = !text.failed && clr_eval_string(call->eval, text.data, text.size, result);
    clr_text_free(&text);
    return made;
}

static const clr_function functions[] = {
    {"abs", 1, 1, clr_call_abs, 0, NULL},
    {"all", 1, 1, call_quantifier, false, NULL},
    {"any", 1, 1, call_quantifier, true, NULL},
    {"bool", 0, 1, call_bool, 0, NULL},
    {"ceil_div", 2, 2, clr_call_ceil_div, false, NULL},
    {"float", 1, 1, clr_call_float, 0, NULL},
    {"int", 1, 1, clr_call_int, 0, trunc},
    {"len", 1, 1, call_len, 0, NULL},
    {"list", 0, 1, call_list, 0, NULL},
    {"max", 1, SIZE_MAX, call_extreme, CLR_ORDER_GREATER, NULL},
    {"min", 1, SIZE_MAX, call_extreme, CLR_ORDER_LESS, NULL},
    {"pow", 2, 3, clr_call_pow, 0, NULL},
    {"range", 1, 3, call_range, 0, NULL},
    {"round", 1, 2, clr_call_round, 0, NULL},
    {"round_up", 2, 2, clr_call_ceil_div, true, NULL},
    {"str", 1, 1, call_str, 0, NULL},
    {"sum", 1, 2, call_reduce, CLR_ADD, NULL},
    {"tuple", 0, 1, call_list, 0, NULL},
    /* These may also be written without "math.". */
    {"math.ceil", 1, 1, clr_call_int, 0, ceil},
    {"math.cos", 1, 1, clr_call_math, 0, cos},
    {"math.exp", 1, 1, clr_call_math, 0, exp},
    {"math.floor", 1, 1, clr_call_int, 0, floor},
    {"math.gcd", 2, 2, clr_call_gcd, 0, NULL},
    {"math.log", 1, 1, clr_call_math, 0, log},
    {"math.log2", 1, 1, clr_call_math, 0, log2},
    {"math.prod", 1, 1, call_reduce, CLR_MULTIPLY, NULL},
    {"math.sin", 1, 1, clr_call_math, 0, sin},
    {"math.sqrt", 1, 1, clr_call_math, 0, sqrt},
};

clrec_status clr_function_find(const char *name, const clr_function **function, clrec_error *error)
{
    const char *names[CLR_COUNT(functions)];
    for (size_t i = 0; i < CLR_COUNT(functions); i++) {
        const char *dot = strchr(functions[i].name, '.');
        names[i] = dot && !strchr(name, '.') ? dot + 1 : functions[i].name;
        if (strcmp(name, names[i]) == 0) {
            *function = &functions[i];
            return CLREC_OK;
        }
    }
    const char *closest = clr_closest_word(name, names, CLR_COUNT(names));
    if (closest)
        return clr_fail(error, CLREC_BAD_INPUT, "unknown function '%.60s'; did you mean '%s'?",
                        name, closest);
    return clr_fail(error, CLREC_BAD_INPUT, "unknown function '%.60s'", name);
}

clrec_status clr_function_check_count(const clr_function *function, size_t count,
                                      clrec_error *error)
{
    if (count >= function->min_args && count <= function->max_args)
        return CLREC_OK;
    bool few = count < function->min_args;
    size_t bound = few ? function->min_args : function->max_args;
    const char *kind = function->min_args == function->max_args ? ""
                       : few                                    ? "at least "
                                                                : "at most ";
    return clr_fail(error, CLREC_BAD_INPUT, "%s() takes %s%zu argument%s, not %zu", function->name,
                    kind, bound, bound == 1 ? "" : "s", count);
}

int clr_function_stop(const clr_function *function)
{
    return function->call == call_quantifier ? function->variant : -1;
}

bool clr_function_is_range(const clr_function *function)
{
    return function->call == call_range;
}
