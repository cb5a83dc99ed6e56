#include "tuner/spec/draft/draft.h"

#include "records/base/json.h"
#include "records/op/json_node.h"
#include "records/op/source.h"
#include "records/op/type.h"
#include "support/base/alloc.h"
#include "tuner/spec/draft/signature.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct drafter {
    clr_outline outline;
    clr_signature kernel;
    json_t *shape, *params, *defines, *args, *global, *local;
    unsigned dims;
    const char *extents[3]; /* shape variables */
    clr_text elements, group_items;
    clr_text *notes;
} drafter;

static clrec_status choose_kernel(drafter *d, const json_t *spec, clrec_error *error)
{
    const char *wanted = clr_json_string(spec, "kernel", NULL);
    const char *names[64];
    size_t count = 0;
    for (clr_signature kernel = {0}; clr_signature_next(&d->outline, &kernel);) {
        const char *name = d->outline.tokens[kernel.name];
        if (!d->kernel.body && (!wanted || strcmp(wanted, name) == 0))
            d->kernel = kernel;
        if (count < CLR_COUNT(names))
            names[count++] = name;
    }
    if (!count)
        return clr_fail(error, CLREC_BAD_INPUT, "%s has no kernel function",
                        clr_json_string(spec, "source", ""));
    if (d->kernel.body && count > 1 && !wanted)
        clr_text_printf(d->notes, "The source has %zu kernels; --kernel chooses another than %s.\n",
                        count, names[0]);
    if (d->kernel.body)
        return CLREC_OK;
    clr_text hint = {0};
    clr_suggest(&hint, wanted ? wanted : "", names, count, "it has");
    clrec_status status = clr_fail(error, CLREC_BAD_INPUT, "%s has no such kernel%s",
                                   clr_json_string(spec, "source", ""), clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}

static unsigned count_dims(const drafter *d)
{
    unsigned dims = 1;
    for (size_t t = d->kernel.body; t < d->kernel.end; t++) {
        if (!clr_word_among(d->outline.tokens[t], " get_global_id get_group_id get_local_id "))
            continue;
        if (clr_outline_is(&d->outline, t + 2, "2"))
            return 3;
        if (clr_outline_is(&d->outline, t + 2, "1"))
            dims = 2;
    }
    return dims;
}

static bool named_like(const char *name, const char *words)
{
    char lower[64] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return clr_word_among(lower, words);
}

static bool is_count(const clr_declared_arg *declared)
{
    clr_type type;
    return !declared->pointer && strcmp(declared->type, "bytes") != 0 &&
           clr_type_parse(declared->type, &type) && type.kind != CLR_FLOATING && type.lanes == 1 &&
           type.scalar_bytes >= 4;
}

static json_int_t extent(const drafter *d)
{
    return d->dims == 1 ? 1 << 20 : d->dims == 2 ? 512 : 64;
}

/* Each dimension takes the integer argument that has one of its usual names, or a new variable. */
static void draft_shape(drafter *d)
{
    static const char *const usual[] = {
        " n size count len length num total elements num_elements width w cols columns nx ",
        " m height h rows ny ", " depth d nz batch "};
    static const char *const fresh[] = {"items_x", "items_y", "items_z"};
    d->dims = count_dims(d);
    for (unsigned axis = 0; axis < d->dims && axis < 3; axis++) {
        clr_declared_arg declared;
        d->extents[axis] = fresh[axis];
        for (size_t at = d->kernel.name + 2;
             clr_signature_next_arg(&d->outline, &d->kernel, &at, &declared);)
            if (d->extents[axis] == fresh[axis] && is_count(&declared) &&
                named_like(declared.name, usual[axis]))
                d->extents[axis] = declared.name;
        json_object_set_new(d->shape, d->extents[axis], json_integer(extent(d)));
        clr_text_printf(&d->elements, "%s%s", axis ? " * " : "", d->extents[axis]);
    }
}

static json_t *param_values(const drafter *d, const char *name, clr_macro_use use)
{
    if (use == CLR_USE_DEFINED_OR_NOT)
        return json_pack("[ni]", 1);
    if (use == CLR_USE_SWITCH)
        return json_pack("[ii]", 0, 1);
    if (use == CLR_USE_NUMBER)
        return json_pack("[iiii]", 1, 2, 4, 8);
    int usual = (int)strtol(clr_json_string(d->outline.macros, name, "1"), NULL, 10);
    return usual < 2 ? json_pack("[ii]", 0, 1) : json_pack("[iii]", usual / 2, usual, usual * 2);
}

static void draft_params(drafter *d)
{
    const char *name;
    json_t *use;
    json_object_foreach (d->outline.free_macros, name, use) {
        if (json_integer_value(use) == CLR_USE_TYPE)
            json_object_set_new(d->defines, name, json_string("'float'"));
        else
            json_object_set_new(d->params, name,
                                param_values(d, name, (clr_macro_use)json_integer_value(use)));
    }
}

/* The size for this axis in reqd_work_group_size, as an expression; or NULL. */
static json_t *required_size(const drafter *d, unsigned axis)
{
    size_t at = d->kernel.first;
    while (at < d->kernel.body && !clr_outline_is(&d->outline, at, "reqd_work_group_size"))
        at++;
    if (at == d->kernel.body)
        return NULL;
    clr_text size = {0};
    bool usable = true;
    unsigned commas = 0;
    for (size_t t = at + 2, end = clr_outline_closing(&d->outline, at + 1); t < end; t++) {
        const char *token = d->outline.tokens[t];
        commas += *token == ',';
        if (commas != axis || *token == ',')
            continue;
        if (!json_object_get(d->params, token))
            token = clr_json_string(d->outline.macros, token, token);
        usable = usable && *token &&
                 (json_object_get(d->params, token) || *token == '/' ||
                  !token[strspn(token, "0123456789 ()*+-")]);
        clr_text_printf(&size, strchr(token, ' ') ? "(%s)" : "%s", *token == '/' ? "//" : token);
    }
    json_t *result = usable && size.size ? json_string(size.data) : NULL;
    clr_text_free(&size);
    return result;
}

static json_t *local_size(drafter *d, unsigned axis)
{
    static const char *const usual[] = {
        (" wx wg wgs wg_x wg_size lx local_x local_size local_size_x block_size block_size_x"
         " group_size work_group_size work_group_size_x "),
        " wy wg_y ly local_y local_size_y block_size_y work_group_size_y ",
        " wz wg_z lz local_z local_size_z block_size_z work_group_size_z "};
    json_t *size = required_size(d, axis);
    const char *name;
    json_t *values;
    json_object_foreach (d->params, name, values)
        if (!size && named_like(name, usual[axis]))
            size = json_string(name);
    if (!size)
        size = json_sprintf("GROUP_%c", "XYZ"[axis]);
    name = json_string_value(clr_must(size));
    if (clr_is_identifier(name) &&
        clr_json_int(d->outline.free_macros, name, -1) != CLR_USE_DEFAULTED)
        json_object_set_new(d->params, name,
                            d->dims == 1 ? json_pack("[iiii]", 32, 64, 128, 256)
                            : axis == 0  ? json_pack("[iiii]", 8, 16, 32, 64)
                                         : json_pack("[iiii]", 1, 2, 4, 8));
    return size;
}

static void draft_launch(drafter *d)
{
    for (unsigned axis = 0; axis < d->dims && axis < 3; axis++) {
        json_t *local = local_size(d, axis);
        const char *size = json_string_value(local);
        json_array_append_new(d->global, json_sprintf("round_up(%s, %s)", d->extents[axis], size));
        clr_text_printf(&d->group_items, "%s%s", axis ? " * " : "", size);
        json_array_append_new(d->local, local);
    }
}

static json_t *draft_scalar(drafter *d, const clr_declared_arg *declared)
{
    if (strcmp(declared->type, "bytes") == 0)
        return json_pack("{s:s}", "hex", "00000000");
    if (!is_count(declared) || strlen(declared->name) > 60 ||
        clr_word_among(declared->name, " and or not in is None True False "))
        return json_pack("{s:i}", "value", 1);
    bool spans = d->dims > 1 && named_like(declared->name, " k stride pitch lda ldb ldc ");
    if (!json_object_get(d->shape, declared->name))
        json_object_set_new(d->shape, declared->name, json_integer(spans ? extent(d) : 1));
    return json_pack("{s:s}", "value", declared->name);
}

static json_t *draft_details(drafter *d, const clr_declared_arg *declared)
{
    const char *access = strcmp(declared->access, "in") == 0 ? NULL : declared->access;
    if (strcmp(declared->type, "sampler") == 0)
        return json_pack("{s:b, s:s, s:s}", "normalized", 0, "addressing", "clamp_to_edge",
                         "filter", "nearest");
    if (strcmp(declared->type, "image2d") == 0)
        return json_pack("{s:s, s:o, s:s, s:s, s:s*}", "width", d->extents[0], "height",
                         d->dims > 1 ? json_string(d->extents[1]) : json_integer(1),
                         "channel_order", "RGBA", "channel_type", "float", "access", access);
    if (!declared->pointer)
        return draft_scalar(d, declared);
    if (declared->local)
        return json_pack("{s:s, s:s}", "size", d->group_items.data, "memory", "local");
    if (declared->constant)
        return json_pack("{s:i, s:s}", "size", 256, "memory", "constant");
    return json_pack("{s:s, s:s*}", "size", d->elements.data, "access", access);
}

static void draft_args(drafter *d)
{
    clr_declared_arg declared;
    for (size_t at = d->kernel.name + 2;
         clr_signature_next_arg(&d->outline, &d->kernel, &at, &declared);) {
        json_t *arg =
            clr_must(json_pack("{s:s, s:s}", "name", declared.name, "type", declared.type));
        json_object_update_new(arg, clr_must(draft_details(d, &declared)));
        json_array_append_new(d->args, arg);
        if (strcmp(declared.type, "bytes") == 0)
            clr_text_printf(d->notes,
                            "%s has a type of its own, so it is raw bytes: give its %s.\n",
                            declared.name, declared.pointer ? "size in bytes" : "\"hex\"");
    }
}

clrec_status clr_draft_spec(const char *text, json_t *spec, clr_text *notes, clrec_error *error)
{
    json_t *rest =
        clr_must(json_pack("{s:{}, s:{}, s:{}, s:[], s:[], s:[], s:[]}", "shape", "params",
                           "defines", "constraints", "global", "local", "args"));
    drafter d = {.shape = json_object_get(rest, "shape"),
                 .params = json_object_get(rest, "params"),
                 .defines = json_object_get(rest, "defines"),
                 .global = json_object_get(rest, "global"),
                 .local = json_object_get(rest, "local"),
                 .args = json_object_get(rest, "args"),
                 .notes = notes};
    clr_outline_create(text, &d.outline);
    clrec_status status = choose_kernel(&d, spec, error);
    if (status == CLREC_OK) {
        draft_shape(&d);
        draft_params(&d);
        draft_launch(&d);
        draft_args(&d);
        json_object_set_new(spec, "kernel", json_string(d.outline.tokens[d.kernel.name]));
        json_object_update(spec, rest);
        clr_text_add(notes, "The shape, the sizes and the parameters' values are guesses: check "
                            "them, and add a \"reference\".\n");
    }
    clr_text_free(&d.elements);
    clr_text_free(&d.group_items);
    clr_outline_clear(&d.outline);
    json_decref(rest);
    return status;
}
