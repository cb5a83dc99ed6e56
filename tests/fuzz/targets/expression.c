#include "tests/fuzz/fuzz.h"

static const clr_value items[] = {{.kind = CLR_VALUE_INT, .integer = 2}, {.kind = CLR_VALUE_NONE}};
static const clr_value slots[] = {
    {.kind = CLR_VALUE_INT, .integer = 7},
    {.kind = CLR_VALUE_INT, .integer = INT64_MIN},
    {.kind = CLR_VALUE_INT, .integer = INT64_MAX},
    {.kind = CLR_VALUE_REAL, .real = -2.5},
    {.kind = CLR_VALUE_STRING, .count = 3, .string = "a\xC3\xB1"},
    {.kind = CLR_VALUE_LIST, .count = 2, .items = items},
};

/* Every name is known: a to f, and others as their first letter falls. */
static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    (void)context;
    (void)error;
    *slot = (size_t)(*name - 'a') % CLR_COUNT(slots);
    return CLREC_OK;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_arena arena = {0};
    const clr_expr *expr;
    clr_value value;
    bool accepted = clr_expr_compile(clr_text_string(input), &(clr_scope){resolve, NULL}, &arena,
                                     &expr, error) == CLREC_OK &&
                    clr_expr_eval(expr, slots, &arena, &value, error) == CLREC_OK;
    /* Printing a long list takes a while, and shows nothing new. */
    if (accepted && arena.used_bytes < 1 << 16) {
        clr_text repr = {0};
        clr_value_repr(&repr, &value);
        json_t *json = clr_value_to_json(&value);
        clr_value back;
        if (json && clr_expr_compile(repr.data, NULL, &arena, &expr, NULL) == CLREC_OK)
            FUZZ_REQUIRE(clr_expr_eval(expr, NULL, &arena, &back, NULL) == CLREC_OK &&
                         clr_value_equal(&value, &back));
        json_decref(json);
        clr_text_free(&repr);
    }
    clr_arena_free(&arena);
    return accepted;
}
