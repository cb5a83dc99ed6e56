#include "tuner/spec/draft/layout.h"

#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/op.h"
#include "support/base/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct drafter {
    const clr_study *study;
    json_t *shape, *params, *defines, *args, *global, *local;
    unsigned dims;
    const char *extents[3]; /* shape variables */
    json_int_t extent;      /* the value of each */
    clr_text elements, group_items;
} drafter;

static bool named_like(const char *name, const char *words)
{
    char lower[64] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return clr_word_among(lower, words);
}

static bool is_count(const json_t *arg)
{
    return !json_object_get(arg, "memory") &&
           clr_word_among(clr_json_string(arg, "type", ""), " int uint long ulong ");
}

static bool is_image(const json_t *arg)
{
    return clr_image_type_named(clr_json_string(arg, "type", "")) != 0;
}

/* Each dimension takes the integer argument that has one of its usual names, or a new variable. */
static void draft_shape(drafter *d)
{
    static const char *const usual[] = {
        " n size count len length num total elements num_elements width w cols columns nx ",
        " m height h rows ny ", " depth d nz batch "};
    static const char *const fresh[] = {"items_x", "items_y", "items_z"};
    enum { MAX_PORTABLE_IMAGE_SIDE = 2048 };
    size_t i;
    json_t *arg;
    d->extent = d->dims == 1 ? 1 << 20 : d->dims == 2 ? 512 : 64;
    json_array_foreach (d->study->args, i, arg)
        if (is_image(arg) && d->extent > MAX_PORTABLE_IMAGE_SIDE)
            d->extent = MAX_PORTABLE_IMAGE_SIDE;
    for (unsigned axis = 0; axis < d->dims && axis < 3; axis++) {
        d->extents[axis] = fresh[axis];
        json_array_foreach (d->study->args, i, arg)
            if (d->extents[axis] == fresh[axis] && is_count(arg) &&
                named_like(clr_json_string(arg, "name", ""), usual[axis]))
                d->extents[axis] = clr_json_string(arg, "name", "");
        json_object_set_new(d->shape, d->extents[axis], json_integer(d->extent));
        clr_text_printf(&d->elements, "%s%s", axis ? " * " : "", d->extents[axis]);
    }
}

/* A whole number stays one, and any other text becomes a string in an expression. */
static json_t *define_value(const char *text)
{
    if (strlen(text) < 10 && *text && !text[strspn(text, "0123456789")] &&
        (*text != '0' || !text[1]))
        return json_integer(strtol(text, NULL, 10));
    clr_text quoted = {0};
    for (; *text; text++)
        clr_text_printf(&quoted, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    json_t *value = json_sprintf("'%s'", clr_text_string(&quoted));
    clr_text_free(&quoted);
    return value;
}

static void draft_defines(drafter *d, json_t *spec)
{
    clr_text guesses = {0};
    const char *name;
    json_t *text, *options = clr_must(json_array());
    json_object_foreach (d->study->macros, name, text) {
        /* A macro with arguments cannot be one of the "defines". */
        if (strchr(name, '('))
            json_array_append_new(options, json_sprintf("-D%s=%s", name, json_string_value(text)));
        else if (!json_object_get(d->params, name))
            json_object_set_new(d->defines, name, define_value(json_string_value(text)));
        if (json_object_get(d->study->guessed, name))
            clr_text_printf(&guesses, " %s=%s", name, json_string_value(text));
    }
    if (json_array_size(options))
        json_object_set(spec, "options", options);
    json_decref(options);
    if (guesses.size)
        clr_text_printf(d->study->notes,
                        "The host must define these, so they are guesses, which --define "
                        "corrects:%s.\n",
                        guesses.data);
    clr_text_free(&guesses);
}

static json_t *local_size(drafter *d, unsigned axis)
{
    static const char *const usual[] = {
        (" wx wg wgs wg_x wg_size lx local_x local_size local_size_x block_size block_size_x"
         " group_size work_group_size work_group_size_x "),
        " wy wg_y ly local_y local_size_y block_size_y work_group_size_y ",
        " wz wg_z lz local_z local_size_z block_size_z work_group_size_z "};
    json_t *size = json_incref(json_array_get(d->study->local, axis)), *values;
    const char *name;
    json_object_foreach (d->params, name, values)
        if (!size && named_like(name, usual[axis]) && json_integer_value(json_array_get(values, 0)))
            size = json_string(name);
    bool is_new = !size;
    if (is_new)
        size = json_sprintf("GROUP_%c", "XYZ"[axis]);
    name = json_string_value(clr_must(size));
    /* Nothing is known of a guessed number but this use, so it gets a work-group's usual sizes. */
    if (is_new || (json_object_get(d->study->guessed, name) && json_object_get(d->params, name)))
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
        clr_text_printf(&d->group_items, strchr(size, ' ') ? "%s(%s)" : "%s%s", axis ? " * " : "",
                        size);
        json_array_append_new(d->local, local);
    }
}

static json_t *draft_scalar(drafter *d, const json_t *arg)
{
    const char *name = clr_json_string(arg, "name", "");
    if (clr_json_has_string(arg, "type", "bytes")) {
        int bytes = (int)clr_json_int(arg, "bytes", 0);
        return json_pack("{so}", "hex", json_sprintf("%0*d", bytes > 0 ? 2 * bytes : 8, 0));
    }
    if (!is_count(arg) || strlen(name) > CLR_MAX_NAME_LENGTH || json_object_get(d->params, name) ||
        clr_word_among(name, " and or not in is None True False hw i "))
        return json_pack("{si}", "value", 1);
    bool spans = d->dims > 1 && named_like(name, " k stride pitch lda ldb ldc ");
    if (!json_object_get(d->shape, name))
        json_object_set_new(d->shape, name, json_integer(spans ? d->extent : 1));
    return json_pack("{ss}", "value", name);
}

static json_t *draft_image(const drafter *d, const json_t *arg, const char *access)
{
    const char *name = clr_json_string(arg, "name", "");
    json_t *image = clr_must(json_pack("{ss}", "width", d->extents[0]));
    cl_mem_object_type type = clr_image_type_named(clr_json_string(arg, "type", ""));
    /* An axis that the launch lacks gets one row, or two slices since some drivers refuse one. */
    for (unsigned axis = 1; axis < 3 && clr_image_axis_key(type, axis); axis++)
        json_object_set_new(image, clr_image_axis_key(type, axis),
                            axis < d->dims ? json_string(d->extents[axis]) : json_integer(axis));
    json_object_update_new(
        image, json_pack("{ss ss ss*}", "channel_order", "RGBA", "channel_type",
                         clr_clue_channel_type(&d->study->clues, d->study->kernel, name), "access",
                         access));
    return image;
}

static json_t *draft_buffer(const drafter *d, const json_t *arg, const char *access)
{
    bool is_global = clr_json_has_string(arg, "memory", "global");
    bool is_constant = clr_json_has_string(arg, "memory", "constant");
    const char *count = clr_text_string(is_global ? &d->elements : &d->group_items);
    json_int_t bytes = clr_json_int(arg, "bytes", 0);
    enum { CONSTANT_ELEMENTS = 256 };
    json_t *size = is_constant ? json_integer(CONSTANT_ELEMENTS * (bytes ? bytes : 1))
                   : bytes     ? json_sprintf("%s * %lld", count, (long long)bytes)
                               : json_string(count);
    return json_pack("{so sO* ss*}", "size", size, "memory",
                     is_global ? NULL : json_object_get(arg, "memory"), "access", access);
}

static json_t *draft_details(drafter *d, const json_t *arg)
{
    const char *access =
        clr_json_has_string(arg, "access", "in") ? NULL : clr_json_string(arg, "access", NULL);
    if (clr_json_has_string(arg, "type", "sampler"))
        return json_pack("{sb ss ss}", "normalized", 0, "addressing", "clamp_to_edge", "filter",
                         "nearest");
    if (is_image(arg))
        return draft_image(d, arg, access);
    return json_object_get(arg, "memory") ? draft_buffer(d, arg, access) : draft_scalar(d, arg);
}

static void note_raw_bytes(const drafter *d, const json_t *arg)
{
    clr_text *notes = d->study->notes;
    clr_text_printf(notes, "%s has the type %s", clr_json_string(arg, "name", ""),
                    clr_json_string(arg, "declared", ""));
    if (clr_json_flag(arg, "unsupported"))
        clr_text_add(notes, ", a kind of image or pipe that no spec can describe.\n");
    else if (clr_json_int(arg, "bytes", 0))
        clr_text_printf(
            notes,
            ", whose layout is unknown or not the usual one, drafted as raw bytes, %lld each.\n",
            (long long)clr_json_int(arg, "bytes", 0));
    else
        clr_text_printf(notes, " of unknown size, drafted as raw bytes: give its %s.\n",
                        json_object_get(arg, "memory") ? "type or its size in bytes" : "\"hex\"");
}

static void draft_args(drafter *d)
{
    size_t i;
    json_t *arg;
    json_array_foreach (d->study->args, i, arg) {
        json_t *drafted = clr_must(json_pack("{sO sO}", "name", json_object_get(arg, "name"),
                                             "type", json_object_get(arg, "type")));
        json_object_update_new(drafted, clr_must(draft_details(d, arg)));
        json_array_append_new(d->args, drafted);
        if (clr_json_has_string(arg, "type", "bytes"))
            note_raw_bytes(d, arg);
    }
}

static unsigned count_dims(const clr_study *study)
{
    unsigned dims = clr_clue_dims(&study->clues, study->kernel);
    for (unsigned axis = dims; axis < json_array_size(study->local); axis++)
        if (strcmp(json_string_value(json_array_get(study->local, axis)), "1") != 0)
            dims = axis + 1;
    return dims;
}

void clr_draft_layout(const clr_study *study, json_t *spec)
{
    json_t *rest = clr_must(json_pack("{ss s{} sO s{} s[] s[] s[] s[]}", "kernel", study->kernel,
                                      "shape", "params", study->params, "defines", "constraints",
                                      "global", "local", "args"));
    drafter d = {.study = study,
                 .dims = count_dims(study),
                 .shape = json_object_get(rest, "shape"),
                 .params = study->params,
                 .defines = json_object_get(rest, "defines"),
                 .global = json_object_get(rest, "global"),
                 .local = json_object_get(rest, "local"),
                 .args = json_object_get(rest, "args")};
    draft_shape(&d);
    draft_defines(&d, rest);
    draft_launch(&d);
    draft_args(&d);
    json_object_update_new(spec, rest);
    clr_text_add(study->notes, "The shape, the launch, the parameters' values and the arguments' "
                               "sizes, formats and access are guesses: check them, and add a "
                               "\"reference\".\n");
    clr_text_free(&d.elements);
    clr_text_free(&d.group_items);
}
