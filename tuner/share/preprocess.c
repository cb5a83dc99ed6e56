#include "tuner/share/preprocess.h"

#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/directive.h"
#include "tuner/share/condition.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 128, MAX_OUTPUT_BYTES = 16 << 20, MAX_TOKENIZED_BYTES = 256 << 20 };

/* Of an #if: its current branch is read, a later one may be, or none will be any more. */
typedef enum branch_state { READING, WAITING, FINISHED } branch_state;

typedef struct preprocessor {
    const json_t *answers;
    json_t *questions;
    json_t *macros; /* name to definition */
    clr_replacer replacer;
    size_t tokenized_bytes;
    clr_text lines; /* since the last directive, since a macro's arguments may span them */
    clr_text *out;
    branch_state branches[MAX_NESTING];
    bool has_else[MAX_NESTING];
    size_t nesting;
    bool gave_up;
} preprocessor;

static bool ask(preprocessor *p, const char *question)
{
    const json_t *answer = json_object_get(p->answers, question);
    if (!answer)
        p->gave_up |= json_object_set_new_nocheck(p->questions, question, json_true()) != 0;
    p->gave_up |= json_is_null(answer);
    return json_is_true(answer);
}

static bool driver_defines(preprocessor *p, const char *name)
{
    char *question = clr_must(clr_format("defined(%s)", name));
    bool defines = ask(p, question);
    free(question);
    return defines;
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words;
}

/* Names that stand for the place or the time of their use, or that change how macros work. */
static bool is_unpredictable(const char *name)
{
    static const char *const names[] = {
        "__LINE__",       "__FILE__",       "__COUNTER__",      "__DATE__",          "__TIME__",
        "__TIMESTAMP__",  "__BASE_FILE__",  "__FILE_NAME__",    "__INCLUDE_LEVEL__", "__VA_OPT__",
        "__builtin_LINE", "__builtin_FILE", "__builtin_COLUMN", "__pragma",          NULL};
    return *name == '_' && is_among(name, names);
}

static const char *definition_of(void *context, const char *name)
{
    preprocessor *p = context;
    p->gave_up |= is_unpredictable(name);
    return json_string_value(json_object_get(p->macros, name));
}

static void rely_on_no_driver_macro(void *context, const char *name)
{
    preprocessor *p = context;
    if (driver_defines(p, name))
        p->gave_up = true;
}

static clr_pp_token *expand(preprocessor *p, const char *text)
{
    return clr_replace_macros(&p->replacer, clr_tokenize(&p->replacer, text));
}

/* False for a stray byte, an open quote, or a literal's prefix, which the tokens do not model. */
static bool is_plain(const clr_pp_token *token)
{
    const char *text = token->text;
    if (*text == '"' || *text == '\'')
        return text[1] && text[strlen(text) - 1] == *text;
    if (clr_is_word_char(*text))
        return !token->next || token->next->spaced || !strchr("\"'", *token->next->text);
    return *text > ' ' && *text <= '~' && !strchr("\\$@`#", *text);
}

static void write_token(preprocessor *p, const clr_pp_token *token)
{
    p->gave_up |= !is_plain(token);
    /* Our own macro of this name has hidden any that the driver has. */
    if (clr_is_word_char(*token->text) && json_object_get(p->macros, token->text))
        rely_on_no_driver_macro(p, token->text);
    clr_text_add(p->out, token->text);
    clr_text_add(p->out, " ");
}

static void write_directive(preprocessor *p, const char *name, const clr_pp_token *tokens)
{
    clr_text_printf(p->out, "\n#%s ", name);
    for (; tokens; tokens = tokens->next)
        write_token(p, tokens);
    clr_text_add(p->out, "\n");
}

/*
 * Compilers replace macros in a loop's pragma, and not in the standard ones. Any other is written
 * both ways.
 */
static void write_pragma(preprocessor *p, const char *text)
{
    const clr_pp_token *raw = clr_tokenize(&p->replacer, text);
    p->gave_up |= strstr(text, "push_macro") || strstr(text, "pop_macro") || strstr(text, "poison");
    if (clr_pp_token_is(raw, "OPENCL") || clr_pp_token_is(raw, "STDC")) {
        write_directive(p, "pragma", raw);
    } else if (clr_pp_token_is(raw, "unroll")) {
        write_directive(p, "pragma unroll", clr_replace_macros(&p->replacer, raw->next));
    } else {
        write_directive(p, "pragma", raw);
        const clr_pp_token *replaced = clr_replace_macros(&p->replacer, raw);
        if (strcmp(clr_join_tokens(&p->replacer, raw, ""),
                   clr_join_tokens(&p->replacer, replaced, "")) != 0)
            write_directive(p, "replaced", replaced);
    }
}

/* `at` is the token _Pragma. Returns the last token of its use. */
static const clr_pp_token *write_pragma_operator(preprocessor *p, const clr_pp_token *at)
{
    const clr_pp_token *string = clr_pp_token_is(at->next, "(") ? at->next->next : NULL;
    if (!string || *string->text != '"' || !is_plain(string) || strchr(string->text, '\\') ||
        !clr_pp_token_is(string->next, ")")) {
        p->gave_up = true;
        return at;
    }
    char *text = clr_must(strndup(string->text + 1, strlen(string->text) - 2));
    write_pragma(p, text);
    free(text);
    return string->next;
}

static void write_lines(preprocessor *p)
{
    for (const clr_pp_token *at = expand(p, clr_text_string(&p->lines)); at; at = at->next) {
        if (clr_pp_token_is(at, "_Pragma"))
            at = write_pragma_operator(p, at);
        else
            write_token(p, at);
    }
    clr_text_consume(&p->lines, p->lines.size);
    p->tokenized_bytes += p->replacer.arena.used_bytes;
    p->gave_up |= p->out->size > MAX_OUTPUT_BYTES || p->tokenized_bytes > MAX_TOKENIZED_BYTES;
    clr_arena_reset(&p->replacer.arena);
}

static bool is_defined(preprocessor *p, const clr_pp_token *name)
{
    p->gave_up |= !name || !clr_is_identifier(name->text);
    return !p->gave_up && (json_object_get(p->macros, name->text) || driver_defines(p, name->text));
}

/* Replaces each `defined X` and `defined(X)` with its value. */
static void decide_defined(preprocessor *p, clr_pp_token *tokens)
{
    for (clr_pp_token *at = tokens; at && !p->gave_up; at = at->next) {
        if (!clr_pp_token_is(at, "defined"))
            continue;
        bool bracketed = clr_pp_token_is(at->next, "(");
        clr_pp_token *name = bracketed ? at->next->next : at->next;
        at->text = is_defined(p, name) ? "1" : "0";
        p->gave_up |= !name || (bracketed && !clr_pp_token_is(name->next, ")"));
        if (!p->gave_up)
            at->next = bracketed ? name->next->next : name->next;
    }
}

static bool condition_holds(preprocessor *p, const char *text)
{
    clr_pp_token *tokens = clr_tokenize(&p->replacer, text);
    decide_defined(p, tokens);
    tokens = clr_replace_macros(&p->replacer, tokens);
    bool needs_driver = false;
    clr_text question = {0};
    for (const clr_pp_token *at = tokens; at; at = at->next) {
        p->gave_up |= clr_pp_token_is(at, "defined") || !is_plain(at);
        if (json_object_get(p->macros, at->text))
            rely_on_no_driver_macro(p, at->text);
        else if (clr_is_identifier(at->text))
            needs_driver |= driver_defines(p, at->text);
        clr_text_printf(&question, "%s ", at->text);
    }
    bool holds = false;
    if (!p->gave_up && (needs_driver || !clr_condition_evaluate(tokens, &holds)))
        holds = ask(p, clr_text_string(&question));
    clr_text_free(&question);
    return holds;
}

static bool is_reading(const preprocessor *p)
{
    return !p->nesting || p->branches[p->nesting - 1] == READING;
}

static void open_branch(preprocessor *p, const char *line)
{
    branch_state state = FINISHED;
    const char *rest;
    if (is_reading(p)) {
        bool holds;
        if ((rest = clr_directive(line, "ifdef")))
            holds = is_defined(p, clr_tokenize(&p->replacer, rest));
        else if ((rest = clr_directive(line, "ifndef")))
            holds = !is_defined(p, clr_tokenize(&p->replacer, rest));
        else
            holds = condition_holds(p, clr_directive(line, "if"));
        state = holds ? READING : WAITING;
    }
    p->gave_up |= p->nesting == MAX_NESTING;
    if (p->gave_up)
        return;
    p->has_else[p->nesting] = false;
    p->branches[p->nesting++] = state;
}

static void switch_branch(preprocessor *p, const char *line)
{
    p->gave_up |= !p->nesting || p->has_else[p->nesting - 1];
    if (p->gave_up)
        return;
    const char *condition = clr_directive(line, "elif");
    branch_state *state = &p->branches[p->nesting - 1];
    p->has_else[p->nesting - 1] = !condition;
    if (*state != WAITING)
        *state = FINISHED;
    else if (!condition || condition_holds(p, condition))
        *state = READING;
}

/* `definition` is NULL for an #undef. */
static void set_macro(preprocessor *p, const char *name, const char *definition)
{
    const char *earlier = json_string_value(json_object_get(p->macros, name));
    p->gave_up |=
        !clr_is_identifier(name) || is_unpredictable(name) || strcmp(name, "defined") == 0;
    if (!definition) {
        rely_on_no_driver_macro(p, name);
        json_object_del(p->macros, name);
        return;
    }
    p->gave_up |= !clr_definition_is_valid(&p->replacer, definition);
    /* The compiler warns of this, and under -Werror it fails. */
    if (earlier && strcmp(earlier, definition) != 0)
        clr_text_printf(p->out, "\n#redefined %s\n", name);
    p->gave_up |=
        json_object_set_new_nocheck(p->macros, name, json_string_nocheck(definition)) != 0;
}

static void read_definition(preprocessor *p, const char *text, bool defines)
{
    size_t length = clr_source_token(&text);
    char *name = clr_must(strndup(text, length));
    set_macro(p, name, defines ? text + length : NULL);
    free(name);
}

static void read_directive(preprocessor *p, const char *line)
{
    const char *rest;
    if (clr_opens_branch(line)) {
        open_branch(p, line);
    } else if (clr_switches_branch(line)) {
        switch_branch(p, line);
    } else if (clr_directive(line, "endif")) {
        p->gave_up |= !p->nesting;
        p->nesting -= p->nesting > 0;
    } else if (!is_reading(p)) {
        p->gave_up |= clr_directive(line, "elifdef") || clr_directive(line, "elifndef");
    } else if ((rest = clr_directive(line, "define"))) {
        read_definition(p, rest, true);
    } else if ((rest = clr_directive(line, "undef"))) {
        read_definition(p, rest, false);
    } else if ((rest = clr_directive(line, "pragma"))) {
        write_pragma(p, rest);
    } else if (clr_directive(line, "error") || clr_directive(line, "warning")) {
        clr_text_printf(p->out, "\n%s\n", strchr(line, '#'));
    } else {
        p->gave_up |= !clr_directive(line, "line") && !clr_directive(line, "");
    }
}

/* Trigraphs, the digraph of #, and a lone carriage return all change where directives are. */
static bool has_odd_spelling(const char *source)
{
    for (const char *at = source; (at = strpbrk(at, "?%\r")); at++)
        if (*at == '?'   ? at[1] == '?' && at[2] && strchr("=/'()!<>-", at[2])
            : *at == '%' ? at[1] == ':'
                         : at[1] != '\n')
            return true;
    return false;
}

static void read_source(preprocessor *p, const char *source)
{
    clr_text line = {0};
    p->gave_up |= has_odd_spelling(source);
    while (*source && !p->gave_up && !p->replacer.stopped) {
        source = clr_source_line(source, &line);
        const char *text = clr_text_string(&line);
        if (clr_source_token(&text) && *text == '#') {
            write_lines(p);
            read_directive(p, text);
        } else if (is_reading(p)) {
            clr_text_add(&p->lines, text);
            clr_text_add(&p->lines, " ");
        }
    }
    write_lines(p);
    p->gave_up |= p->nesting || line.failed;
    clr_text_free(&line);
}

/* Gives up on quotes, which drivers read differently, and on options that may define macros. */
static void read_options(preprocessor *p, const char *options)
{
    char *words = clr_must(strdup(options)), *rest = NULL;
    p->gave_up |= strpbrk(options, "\"'\\") != NULL;
    for (char *word = words; (word = strtok_r(word, " \t\n", &rest)); word = NULL) {
        bool defines = strncmp(word, "-D", 2) == 0;
        if (!defines && strncmp(word, "-I", 2) != 0) {
            p->gave_up |= strncmp(word, "-cl-", 4) != 0 && strcmp(word, "-Werror") != 0 &&
                          strcmp(word, "-w") != 0 && strncmp(word, "-O", 2) != 0;
            continue;
        }
        char *value = word[2] ? word + 2 : strtok_r(NULL, " \t\n", &rest);
        if (!value || !defines)
            continue;
        char *sign = strchr(value, '=');
        if (sign)
            *sign = ' ';
        char *line = clr_must(clr_format("#define %s%s\n", value, sign ? "" : " 1"));
        read_source(p, line);
        free(line);
    }
    free(words);
}

bool clr_preprocess(const clr_preprocess_input *input, clr_text *out, json_t *questions)
{
    preprocessor p = {.answers = input->answers,
                      .questions = questions,
                      .macros = clr_must(json_object()),
                      .replacer = {.definition_of = definition_of,
                                   .on_consumed = rely_on_no_driver_macro,
                                   .context = &p},
                      .out = out};
    read_options(&p, input->options);
    read_source(&p, input->macros);
    read_source(&p, input->source);
    json_decref(p.macros);
    clr_arena_free(&p.replacer.arena);
    bool failed = p.lines.failed || out->failed;
    clr_text_free(&p.lines);
    return !p.gave_up && !p.replacer.stopped && !p.replacer.inexact && !failed;
}
