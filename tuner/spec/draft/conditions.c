#include "tuner/spec/draft/conditions.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/directive.h"

#include <stdlib.h>
#include <string.h>

static bool is_reserved(const char *name)
{
    static const char *const prefixes[] = {"__", "cl_", "CL_", "CLR_", "FP_FAST_FMA"};
    for (size_t i = 0; i < CLR_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* `after` is the rest of the condition, as in "== 2". */
static void note_comparison(json_t *test, const char *after)
{
    json_object_set_new(test, "by_value", json_true());
    after += strspn(after, " \t)");
    size_t length = strspn(after, "=!<>");
    char *end = NULL;
    json_int_t number = strtoll(after + length, &end, 0);
    if (!length || end == after + length || number < 0 || number >= INT32_MAX)
        return;
    number += length == 1 && *after == '>';
    json_t *values = json_object_get(test, "values");
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_integer_value(json_array_get(values, i)) == number)
            return;
    json_array_append_new(values, json_integer(number));
}

/* Adds the names in a directive to `tests`, and to `chain`, which has those of one #if and its
 * #elifs. */
static void read_condition(const char *line, json_t *tests, json_t *chain)
{
    const char *at = line;
    bool asks_defined = clr_directive(line, "ifdef") || clr_directive(line, "ifndef");
    for (size_t length, seen = 0; (length = clr_source_token(&at)) != 0; at += length) {
        if (seen++ < 2 || !clr_is_word_char(*at) || clr_is_digit(*at))
            continue;
        char *name = clr_must(strndup(at, length));
        bool is_operator = strcmp(name, "defined") == 0;
        if (!is_operator && !is_reserved(name)) {
            if (!json_object_get(tests, name))
                json_object_set_new(tests, name, json_pack("{s[]}", "values"));
            json_object_set(chain, name, json_object_get(tests, name));
            if (!asks_defined)
                note_comparison(json_object_get(tests, name), at + length);
        }
        asks_defined = is_operator;
        free(name);
    }
}

/* Returns an array with the chain of each #if, in the order of the source. */
static json_t *read_chains(const char *source, json_t *tests)
{
    json_t *chains = clr_must(json_array()), *open = clr_must(json_array());
    clr_text buffer = {0};
    while (*source) {
        source = clr_source_line(source, &buffer);
        const char *line = clr_text_string(&buffer), *name;
        if (clr_opens_branch(line)) {
            json_array_append_new(open, json_object());
            json_array_append(chains, json_array_get(open, json_array_size(open) - 1));
        }
        json_t *chain = json_array_get(open, json_array_size(open) - 1), *test;
        if (clr_opens_branch(line) || clr_directive(line, "elif"))
            read_condition(line, tests, chain);
        else if (clr_directive(line, "endif"))
            json_array_remove(open, json_array_size(open) - 1);
        else if (clr_directive(line, "error"))
            json_object_foreach (chain, name, test)
                json_object_set_new(test, "demanded", json_true());
    }
    clr_text_free(&buffer);
    json_decref(open);
    return chains;
}

json_t *clr_conditions_list(const char *source, clr_text *traced)
{
    json_t *tests = clr_must(json_object()), *chains = read_chains(source, tests), *test;
    clr_text buffer = {0};
    for (size_t next = 0; *source;) {
        source = clr_source_line(source, &buffer);
        const char *line = clr_text_string(&buffer), *name;
        json_t *chain = clr_opens_branch(line) ? json_array_get(chains, next++) : NULL;
        json_object_foreach (chain, name, test)
            clr_text_printf(traced, "#ifndef %s\n#define " CLR_UNSET_PREFIX "%s\n#endif\n", name,
                            name);
        clr_text_printf(traced, "%s\n", line);
    }
    clr_text_free(&buffer);
    json_decref(chains);
    return tests;
}

/* How far the reading of a source has come. Each arm of an #if starts from the same place. */
typedef struct place {
    unsigned braces;
    bool in_body;
    bool after_bracket; /* the last token was ")" */
    bool is_data;       /* this declaration's braces hold an initialiser or a type's members */
    bool after_tag;     /* the last token was struct, union or enum */
} place;

static void copy_outside_bodies(const char *at, place *now, clr_text *out)
{
    for (size_t length; *at; at += length) {
        const char *spaces = at;
        if ((length = clr_source_token(&at)) == 0)
            break;
        now->braces -= *at == '}' && now->braces;
        now->in_body &= now->braces > 0;
        if (!now->in_body)
            clr_text_append(out, spaces, (size_t)(at - spaces) + length);
        if (*at == '{' && !now->braces++)
            now->in_body = now->after_bracket && !now->is_data;
        now->is_data |=
            *at == '=' || (now->after_tag && clr_source_token_is(at, length, "__attribute__"));
        now->is_data &= *at != ';' && *at != '}';
        now->after_bracket = *at == ')';
        now->after_tag = clr_source_token_is(at, length, "struct") ||
                         clr_source_token_is(at, length, "union") ||
                         clr_source_token_is(at, length, "enum");
    }
}

static void add_half_stand_ins(clr_text *out)
{
    static const unsigned lanes[] = {0, 2, 3, 4, 8, 16};
    clr_text_add(out, "#ifndef cl_khr_fp16\n");
    for (size_t i = 0; i < CLR_COUNT(lanes); i++)
        clr_text_printf(out,
                        "typedef struct { short%.0u bits; } clr_half%.0u;\n"
                        "#define half%.0u clr_half%.0u\n",
                        lanes[i], lanes[i], lanes[i], lanes[i]);
    clr_text_add(out, "#endif\n");
}

void clr_source_without_bodies(const char *source, clr_text *out)
{
    place now = {0}, *opened = NULL;
    size_t depth = 0;
    clr_text buffer = {0};
    add_half_stand_ins(out);
    while (*source) {
        source = clr_source_line(source, &buffer);
        const char *line = clr_text_string(&buffer), *first = line;
        clr_source_token(&first);
        if (clr_opens_branch(line)) {
            opened = clr_must(realloc(opened, (depth + 1) * sizeof *opened));
            opened[depth++] = now;
        } else if (depth && clr_switches_branch(line)) {
            now = opened[depth - 1];
        } else if (depth && clr_directive(line, "endif")) {
            depth--;
        }
        if (*first != '#')
            copy_outside_bodies(line, &now, out);
        else if (!clr_directive(line, "error") && !(now.in_body && clr_directive(line, "pragma")))
            clr_text_add(out, line);
        clr_text_add(out, "\n");
    }
    clr_text_free(&buffer);
    free(opened);
}
