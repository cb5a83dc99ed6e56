/* Translates T1's sizes, which are Python expressions over ProblemSize and the parameters. */
#include "records/base/json.h"
#include "records/op/op.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "tuner/spec/t1/translator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char axes[] = "xyz";

/* Appends the entry of ProblemSize that the index at *at selects, or the first if none follows. */
static clrec_status add_problem_size(clr_t1 *t1, const clr_json_node *place, const char **at,
                                     clr_text *out)
{
    const char *rest = *at + strspn(*at, " ");
    long index = 0;
    if (*rest == '[') {
        char *end;
        index = strtol(rest + 1, &end, 10);
        end += strspn(end, " ");
        index = *end == ']' ? index : -1;
        *at = *end ? end + 1 : end;
    }
    const char *size = json_string_value(json_array_get(t1->problem_size, (size_t)index));
    if (!size)
        return clr_json_node_fail(place, t1->error,
                                  "ProblemSize has %zu entries, and no such index",
                                  json_array_size(t1->problem_size));
    clr_text_add(out, size);
    return CLREC_OK;
}

static void add_values(const json_t *values, bool as_list, clr_text *out)
{
    char *list = json_is_string(values) ? strdup(json_string_value(values)) : json_dumps(values, 0);
    clr_text_printf(out, as_list ? "%s" : "max(%s)", (char *)clr_must(list));
    free(list);
}

/* Kernel Tuner's value for a block_size_x, _y or _z that is no parameter; else NULL. */
static const char *default_block_size(const clr_t1 *t1, const char *name)
{
    static const char *const sizes[][2] = {
        {"block_size_x", "256"}, {"block_size_y", "1"}, {"block_size_z", "1"}};
    if (!json_array_size(t1->problem_size) ||
        json_object_get(json_object_get(t1->out, "params"), name))
        return NULL;
    for (size_t d = 0; d < CLR_COUNT(sizes); d++)
        if (strcmp(name, sizes[d][0]) == 0)
            return sizes[d][1];
    return NULL;
}

static clrec_status rewrite(clr_t1 *t1, const clr_json_node *place, bool shared, clr_text *out)
{
    const json_t *params = json_object_get(t1->out, "params");
    bool takes_list = false;
    for (const char *at = json_string_value(place->json), *token = at; *at; token = at) {
        size_t length = clr_source_token(&token);
        clr_text_append(out, at, (size_t)(token - at));
        at = token + length;
        char name[CLR_MAX_NAME_LENGTH + 2];
        snprintf(name, sizeof name, "%.*s", (int)length, token);
        const json_t *values = shared ? json_object_get(params, name) : NULL;
        const char *block_size = default_block_size(t1, name);
        if (strcmp(name, "ProblemSize") == 0)
            CLR_TRY(add_problem_size(t1, place, &at, out));
        else if (block_size)
            clr_text_add(out, block_size);
        else if (values)
            add_values(values, takes_list && at[strspn(at, " ")] == ')', out);
        else
            clr_text_append(out, token, length);
        if (*name != '(')
            takes_list = !strcmp(name, "max") || !strcmp(name, "min") || !strcmp(name, "len");
        if (out->size > CLR_MAX_JSON_BYTES)
            return clr_json_node_fail(place, t1->error, "is too long");
    }
    return CLREC_OK;
}

clrec_status clr_t1_size(clr_t1 *t1, const clr_json_node *place, bool shared, clr_text *out)
{
    const char *text = json_string_value(place->json);
    if (json_is_number(place->json)) {
        clr_text_printf(out, "%.0f", json_number_value(place->json));
        return CLREC_OK;
    }
    if (!text)
        return clr_json_node_expected(place, "a number or an expression", t1->error);
    bool simple = true;
    for (const char *at = text; *at; at++)
        simple = simple && clr_is_word_char(*at);
    /* Both tuners cut a fraction off. */
    clr_text_add(out, strpbrk(text, "/.") ? "int(" : simple ? "" : "(");
    CLR_TRY(rewrite(t1, place, shared, out));
    clr_text_add(out, simple ? "" : ")");
    return CLREC_OK;
}

/* A number becomes a shape variable, so that --shape can change it. */
static clrec_status read_problem_size(clr_t1 *t1)
{
    clr_json_node all = clr_json_node_member(t1->kernel, "ProblemSize");
    size_t count = json_is_array(all.json) ? json_array_size(all.json) : all.json != NULL;
    if (count > 3)
        return clr_json_node_fail(&all, t1->error, "has %zu sizes; give one, two or three", count);
    for (size_t d = 0; d < count; d++) {
        clr_json_node size = json_is_array(all.json) ? clr_json_node_item(&all, d) : all;
        clr_text text = {0};
        clrec_status status = clr_t1_size(t1, &size, false, &text);
        if (text.size && text.size < 19 && strspn(text.data, "0123456789") == text.size) {
            json_t *number = json_integer(strtoll(text.data, NULL, 10));
            clr_text_consume(&text, text.size);
            clr_text_printf(&text, "problem_size_%c", axes[d]);
            json_object_set_new(json_object_get(t1->out, "shape"), text.data, number);
        }
        json_array_append_new(t1->problem_size, json_string(clr_text_string(&text)));
        clr_text_free(&text);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

static clrec_status local_size(clr_t1 *t1, size_t d, clr_text *out)
{
    const char key[] = {(char)('X' + d), '\0'};
    clr_json_node all = clr_json_node_member(t1->kernel, "LocalSize");
    clr_json_node size = clr_json_node_member(&all, key);
    char usual[16];
    snprintf(usual, sizeof usual, "block_size_%c", axes[d]);
    clr_t1_origin(t1, &all, "local");
    if (size.json)
        return clr_t1_size(t1, &size, false, out);
    const char *otherwise = default_block_size(t1, usual);
    if (json_array_size(t1->problem_size))
        clr_text_add(out, otherwise ? otherwise : usual);
    else if (d == 0)
        return clr_json_node_expected(&size, "a number or an expression", t1->error);
    else
        clr_text_add(out, "1");
    return CLREC_OK;
}

/* Kernel Tuner's number of work-groups: ProblemSize over the product of GridDiv, rounded up. */
static clrec_status grid_size(clr_t1 *t1, size_t d, const char *local, clr_text *out)
{
    char key[] = "GridDivX";
    key[sizeof key - 2] = (char)('X' + d);
    clr_json_node divisors = clr_json_node_member(t1->kernel, key);
    const char *size = json_string_value(json_array_get(t1->problem_size, d));
    bool list = json_is_array(divisors.json);
    size_t count = list ? json_array_size(divisors.json) : divisors.json != NULL;
    clr_text_printf(out, "ceil_div(%s, %s", size ? size : "1", count ? "" : local);
    for (size_t i = 0; i < count; i++) {
        clr_json_node divisor = list ? clr_json_node_item(&divisors, i) : divisors;
        clr_text_add(out, i ? " * " : "");
        CLR_TRY(clr_t1_size(t1, &divisor, false, out));
    }
    clr_text_add(out, ")");
    clr_t1_origin(t1, count ? &divisors : t1->kernel, "global[%zu]", d);
    return CLREC_OK;
}

static bool source_mentions(const clr_t1 *t1, const char *word)
{
    clr_text source = {0};
    const char *name = clr_json_string(t1->out, "source", NULL);
    bool found = name &&
                 !clr_source_root_read(t1->source_root, name, CLR_MAX_JSON_BYTES, &source, NULL) &&
                 strstr(clr_text_string(&source), word);
    clr_text_free(&source);
    return found;
}

/*
 * Kernel Tuner always defines these macros. Here each distinct value costs a build, so one is
 * defined only if the source mentions it.
 */
static void define_if_used(clr_t1 *t1, const char *stem, size_t d, const char *value)
{
    char name[32];
    snprintf(name, sizeof name, "%s_%c", stem, axes[d]);
    if (!json_object_get(json_object_get(t1->out, "params"), name) && source_mentions(t1, name))
        json_object_set_new(json_object_get(t1->out, "defines"), name, json_string(value));
}

static clrec_status dimension(clr_t1 *t1, size_t d, bool groups, clr_text *global, clr_text *local)
{
    const char key[] = {(char)('X' + d), '\0'};
    clr_json_node all = clr_json_node_member(t1->kernel, "GlobalSize");
    clr_json_node size = clr_json_node_member(&all, key);
    CLR_TRY(local_size(t1, d, local));
    clr_t1_origin(t1, &all, "global");
    if (json_array_size(t1->problem_size)) {
        CLR_TRY(grid_size(t1, d, clr_text_string(local), global));
        define_if_used(t1, "grid_size", d, clr_text_string(global));
        define_if_used(t1, "block_size", d, clr_text_string(local));
        groups = true;
    } else if (size.json || d == 0) {
        CLR_TRY(clr_t1_size(t1, &size, false, global));
    } else {
        clr_text_add(global, "1");
    }
    if (groups && strcmp(clr_text_string(local), "1") != 0)
        clr_text_printf(global, " * %s", clr_text_string(local));
    return CLREC_OK;
}

static bool is_one(const json_t *sizes, size_t d)
{
    const char *size = json_string_value(json_array_get(sizes, d));
    return strcmp(size, "1") == 0 || strcmp(size, "ceil_div(1, 1)") == 0;
}

clrec_status clr_t1_geometry(clr_t1 *t1, bool groups)
{
    CLR_TRY(read_problem_size(t1));
    if (json_array_size(t1->problem_size))
        json_object_set_new(json_object_get(t1->out, "defines"), "kernel_tuner", json_integer(1));
    json_t *globals = clr_must(json_array());
    json_t *locals = clr_must(json_array());
    json_object_set_new(t1->out, "global", globals);
    json_object_set_new(t1->out, "local", locals);
    for (size_t d = 0; d < 3; d++) {
        clr_text global = {0}, local = {0};
        clrec_status status = dimension(t1, d, groups, &global, &local);
        json_array_append_new(globals, clr_must(json_string(clr_text_string(&global))));
        json_array_append_new(locals, clr_must(json_string(clr_text_string(&local))));
        clr_text_free(&global);
        clr_text_free(&local);
        CLR_TRY(status);
    }
    for (size_t d = 2; d > 0 && is_one(globals, d) && is_one(locals, d); d--) {
        json_array_remove(globals, d);
        json_array_remove(locals, d);
    }
    return CLREC_OK;
}
