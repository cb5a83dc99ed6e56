#include "records/op/macros.h"

#include "records/op/param_uses.h"
#include "records/op/reader.h"
#include "records/op/source.h"

#include <math.h>
#include <string.h>

typedef struct writer {
    clr_env *env;
    clr_text *out;
    bool doubles;     /* an argument is of doubles, so reals keep all their digits */
    bool has_strings; /* which may name more parameters */
    bool written[CLR_MAX_PARAMS];
    clrec_error *error;
} writer;

static void write_real(writer *w, const clr_value *value)
{
    if (!isfinite(value->real)) {
        clr_text_add(w->out, isnan(value->real) ? "NAN"
                             : value->real < 0  ? "-INFINITY"
                                                : "INFINITY");
        return;
    }
    clr_value_repr(w->out, value);
    /* A bare 0.5 is a double: slow or missing on a GPU, and an error beside a float4. */
    if (!w->doubles)
        clr_text_add(w->out, "f");
}

static void write_value(writer *w, const clr_value *value)
{
    if (value->kind == CLR_VALUE_REAL) {
        write_real(w, value);
    } else if (value->kind == CLR_VALUE_STRING) {
        w->has_strings = true;
        for (size_t i = 0; i < value->count; i++) {
            char c = value->string[i];
            clr_text_append(w->out, c == '\n' || c == '\r' || !c ? " " : &c, 1);
        }
    } else if (value->kind == CLR_VALUE_LIST) {
        for (size_t i = 0; i < value->count; i++) {
            bool nested = value->items[i].kind == CLR_VALUE_LIST;
            clr_text_printf(w->out, "%s%s", i ? ", " : "", nested ? "{" : "");
            write_value(w, &value->items[i]);
            clr_text_add(w->out, nested ? "}" : "");
        }
    } else if (value->kind != CLR_VALUE_NONE) {
        clr_value number = clr_value_int(value->integer);
        clr_value_repr(w->out, &number);
    }
}

static void write_macro(writer *w, const char *name, const clr_value *value)
{
    if (value->kind == CLR_VALUE_NONE)
        return;
    clr_text_add(w->out, "#define ");
    clr_text_add(w->out, name);
    clr_text_add(w->out, " ");
    write_value(w, value);
    /* If the text ends in a backslash, it splices this empty line and not the next macro. */
    clr_text_add(w->out,
                 value->kind == CLR_VALUE_STRING && strchr(value->string, '\\') ? "\n\n" : "\n");
}

static void write_param(writer *w, size_t p)
{
    w->written[p] = true;
    write_macro(w, w->env->op->params[p].name, &w->env->params[p]);
}

static clrec_status write_defines(writer *w, bool all)
{
    const clr_op *op = w->env->op;
    for (const clr_define *define = op->defines; define < op->defines + op->define_count;
         define++) {
        if (!all && clr_reads_param(op, define->value))
            continue;
        clr_value value;
        clr_arena_reset(&w->env->scratch);
        clrec_status status =
            clr_expr_eval(define->value, w->env->slots, &w->env->scratch, &value, w->error);
        if (status != CLREC_OK) {
            clr_error_prefix(w->error, "defines.%s", define->name);
            return status;
        }
        write_macro(w, define->name, &value);
    }
    return CLREC_OK;
}

/* A string's text reaches the compiler, so the parameters that it names must too. */
static clrec_status write_named_in_strings(writer *w)
{
    const clr_op *op = w->env->op;
    clr_param_uses *uses = clr_param_uses_copy(op->uses, &w->env->scratch);
    if (!uses)
        return clr_fail_memory(w->error);
    for (size_t scanned = 0; scanned < w->out->size;) {
        clr_param_uses_add_words(uses, w->out->data + scanned);
        scanned = w->out->size;
        for (size_t p = 0; p < op->param_count; p++)
            if (!w->written[p] && !op->params[p].is_macro && clr_param_is_used(uses, p))
                write_param(w, p);
    }
    return CLREC_OK;
}

static bool options_define(const char *options, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = options; (at = strstr(at, "-D")) != NULL;) {
        at += 2 + strspn(at + 2, " ");
        if (strncmp(at, name, length) == 0 && !clr_is_word_char(at[length]))
            return true;
    }
    return false;
}

/*
 * A reference that shares the tuned source needs its macros to compile, except those that the
 * source has defaults for.
 */
static bool reference_needs(const clr_op *op, size_t p)
{
    const clr_param *param = &op->params[p];
    if (json_object_get(op->reference_values, param->name))
        return true;
    return op->reference.source == op->pipeline.source && param->is_macro &&
           !clr_param_has_default(op->uses, p) &&
           !options_define(op->reference.options, param->name);
}

static bool has_doubles(const clr_type *type)
{
    bool found = type->kind == CLR_FLOATING && type->scalar_bytes == 8;
    for (size_t i = 0; i < type->field_count; i++)
        found |= has_doubles(&type->fields[i].type);
    return found;
}

clrec_status clr_macros_write(clr_env *env, const clr_pipeline *pipeline, clr_text *out,
                              clrec_error *error)
{
    const clr_op *op = env->op;
    writer w = {.env = env, .out = out, .error = error};
    for (size_t a = 0; a < op->arg_count; a++)
        w.doubles |= has_doubles(&op->args[a].type);
    for (size_t p = 0; p < op->param_count; p++)
        if (pipeline == &op->pipeline ? op->params[p].is_macro : reference_needs(op, p))
            write_param(&w, p);
    bool shared = pipeline->source == op->pipeline.source;
    CLR_TRY(write_defines(&w, shared || op->reference_values));
    if (shared && w.has_strings)
        CLR_TRY(write_named_in_strings(&w));
    return out->failed ? clr_fail_memory(error) : CLREC_OK;
}
