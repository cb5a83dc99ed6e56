/*
 * evaluate VARIABLES.json < expressions: prints each line's repr, or "error: " and the message.
 * It adopts the environment's locale, as a program that links the library may.
 */
#include "records/expr/expr.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 32 };

static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    const char *const *names = context;
    for (*slot = 0; names[*slot]; ++*slot)
        if (strcmp(names[*slot], name) == 0)
            return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT, "unknown name '%s'", name);
}

static void print_result(const char *text, const clr_scope *scope, const clr_value *slots)
{
    clr_arena arena = {0};
    clr_text repr = {0};
    clrec_error error;
    const clr_expr *expr;
    clr_value value;
    if (clr_expr_compile(text, scope, &arena, &expr, &error) == CLREC_OK &&
        clr_expr_eval(expr, slots, &arena, &value, &error) == CLREC_OK)
        clr_value_repr(&repr, &value);
    else
        clr_text_printf(&repr, "error: %s", error.message);
    puts(clr_text_string(&repr));
    clr_text_free(&repr);
    clr_arena_free(&arena);
}

int main(int argc, char **argv)
{
    json_t *variables = argc == 2 ? json_load_file(argv[1], 0, NULL) : NULL;
    if (!variables || json_object_size(variables) > MAX_VARIABLES || !setlocale(LC_ALL, ""))
        return 2;
    const char *names[MAX_VARIABLES + 1] = {0}, *name;
    clr_value slots[MAX_VARIABLES];
    clr_arena arena = {0};
    size_t count = 0;
    json_t *value;
    json_object_foreach (variables, name, value) {
        names[count] = name;
        if (clr_value_from_json(value, &arena, &slots[count++], NULL) != CLREC_OK)
            return 2;
    }
    clr_scope scope = {resolve, names};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        print_result(line, &scope, slots);
    }
    free(line);
    clr_arena_free(&arena);
    json_decref(variables);
    return 0;
}
