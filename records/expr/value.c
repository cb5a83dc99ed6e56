#include "records/expr/value.h"

#include "records/expr/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *clr_value_type_name(const clr_value *value)
{
    static const char *const names[] = {"None", "bool", "int", "float", "str", "list"};
    return names[value->kind];
}

bool clr_value_truth(const clr_value *value)
{
    if (clr_value_is_integer(value))
        return value->integer != 0;
    if (value->kind == CLR_VALUE_REAL)
        return value->real != 0;
    return value->kind != CLR_VALUE_NONE && value->count != 0;
}

bool clr_value_number(const clr_value *value, double *number)
{
    if (clr_value_is_integer(value))
        *number = (double)value->integer;
    else if (value->kind == CLR_VALUE_REAL)
        *number = value->real;
    else
        return false;
    return true;
}

#define ORDER(a, b) ((a) < (b) ? CLR_ORDER_LESS : (a) > (b) ? CLR_ORDER_GREATER : CLR_ORDER_EQUAL)

/* Exact, although converting the integer may round it onto the real. */
static clr_order order_numbers(const clr_value *a, const clr_value *b, double x, double y)
{
    if (isnan(x) || isnan(y))
        return CLR_ORDER_NAN;
    bool a_real = a->kind == CLR_VALUE_REAL, b_real = b->kind == CLR_VALUE_REAL;
    if (x != y || (a_real && b_real))
        return ORDER(x, y);
    if (x >= 0x1p63 && a_real != b_real)
        return a_real ? CLR_ORDER_GREATER : CLR_ORDER_LESS;
    int64_t left = a_real ? (int64_t)x : a->integer;
    int64_t right = b_real ? (int64_t)y : b->integer;
    return ORDER(left, right);
}

clr_order clr_value_order(const clr_value *a, const clr_value *b)
{
    double x, y;
    if (clr_value_number(a, &x) && clr_value_number(b, &y))
        return order_numbers(a, b, x, y);
    if (a->kind != b->kind)
        return CLR_ORDER_UNLIKE;
    if (a->kind == CLR_VALUE_NONE)
        return CLR_ORDER_EQUAL;
    size_t shared = a->count < b->count ? a->count : b->count;
    if (a->kind == CLR_VALUE_STRING) {
        int sign = memcmp(a->string, b->string, shared);
        return sign ? ORDER(sign, 0) : ORDER(a->count, b->count);
    }
    for (size_t i = 0; i < shared; i++) {
        clr_order order = clr_value_order(&a->items[i], &b->items[i]);
        if (order != CLR_ORDER_EQUAL)
            return order;
    }
    return ORDER(a->count, b->count);
}

bool clr_value_equal(const clr_value *a, const clr_value *b)
{
    return clr_value_order(a, b) == CLR_ORDER_EQUAL;
}

static void repr_string(clr_text *out, const char *string)
{
    static const char controls[] = "\t\n\r";
    char quote = strchr(string, '\'') && !strchr(string, '"') ? '"' : '\'';
    clr_text_append(out, &quote, 1);
    for (; *string; string++) {
        const char *control = strchr(controls, *string);
        unsigned char byte = (unsigned char)*string;
        if (control)
            clr_text_printf(out, "\\%c", "tnr"[control - controls]);
        else if (*string == quote || byte == '\\')
            clr_text_printf(out, "\\%c", byte);
        else if (byte < ' ' || byte == 0x7F)
            clr_text_printf(out, "\\x%02x", byte);
        else
            clr_text_append(out, string, 1);
    }
    clr_text_append(out, &quote, 1);
}

void clr_value_repr(clr_text *out, const clr_value *value)
{
    switch (value->kind) {
    case CLR_VALUE_NONE:
        clr_text_add(out, "None");
        break;
    case CLR_VALUE_BOOL:
        clr_text_add(out, value->integer ? "True" : "False");
        break;
    case CLR_VALUE_INT:
        clr_text_printf(out, "%" PRId64, value->integer);
        break;
    case CLR_VALUE_REAL:
        clr_real_print(out, value->real);
        break;
    case CLR_VALUE_STRING:
        repr_string(out, value->string);
        break;
    case CLR_VALUE_LIST:
        clr_text_add(out, "[");
        for (size_t i = 0; i < value->count; i++) {
            clr_text_add(out, i ? ", " : "");
            clr_value_repr(out, &value->items[i]);
        }
        clr_text_add(out, "]");
        break;
    }
}

static clrec_status from_json(const json_t *json, unsigned depth, clr_arena *arena,
                              clr_value *value, clrec_error *error)
{
    *value = (clr_value){.kind = CLR_VALUE_NONE};
    if (json_is_object(json))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "expected a number, a string or a list, not an object");
    if (json_is_boolean(json)) {
        *value = clr_value_bool(json_is_true(json));
    } else if (json_is_integer(json)) {
        *value = clr_value_int(json_integer_value(json));
    } else if (json_is_real(json)) {
        *value = clr_value_real(json_real_value(json));
    } else if (json_is_string(json)) {
        size_t size = strlen(json_string_value(json));
        const char *string = clr_arena_copy(arena, json_string_value(json), size);
        if (!string)
            return clr_fail_memory(error);
        *value = (clr_value){.kind = CLR_VALUE_STRING, .count = size, .string = string};
    } else if (json_is_array(json)) {
        size_t count = json_array_size(json);
        if (depth == CLR_VALUE_DEPTH || count > CLR_VALUE_ITEMS)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "a list may hold at most %d items, at most %d lists deep",
                            CLR_VALUE_ITEMS, CLR_VALUE_DEPTH);
        clr_value *items = clr_arena_alloc(arena, count, sizeof *items);
        if (!items)
            return clr_fail_memory(error);
        for (size_t i = 0; i < count; i++)
            CLR_TRY(from_json(json_array_get(json, i), depth + 1, arena, &items[i], error));
        *value = (clr_value){.kind = CLR_VALUE_LIST, .count = count, .items = items};
    }
    return CLREC_OK;
}

clrec_status clr_value_from_json(const json_t *json, clr_arena *arena, clr_value *value,
                                 clrec_error *error)
{
    return from_json(json, 0, arena, value, error);
}

json_t *clr_value_to_json(const clr_value *value)
{
    switch (value->kind) {
    case CLR_VALUE_NONE:
        return json_null();
    case CLR_VALUE_BOOL:
        return json_boolean(value->integer);
    case CLR_VALUE_INT:
        return json_integer(value->integer);
    case CLR_VALUE_REAL:
        return json_real(value->real);
    case CLR_VALUE_STRING:
        return json_stringn(value->string, value->count);
    case CLR_VALUE_LIST:
        break;
    }
    json_t *array = json_array();
    for (size_t i = 0; array && i < value->count; i++) {
        if (json_array_append_new(array, clr_value_to_json(&value->items[i]))) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}
