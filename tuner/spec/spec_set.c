#include "tuner/spec/spec_set.h"

#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/spec/folder.h"
#include "tuner/spec/templates.h"
#include "tuner/spec/tvm_module.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

clrec_status clr_spec_load_runnable(const char *name, clr_spec *spec, clrec_error *error)
{
    CLR_TRY(clr_spec_load(name, spec, error));
    return spec->not_runnable ? clr_fail(error, CLREC_BAD_INPUT, "%s", spec->not_runnable)
                              : CLREC_OK;
}

/* Two captures of one launch differ only in their arguments, and give the same binary. */
static bool differ_only_in_args(const clr_op *a, const clr_op *b)
{
    json_t *document = clr_must(json_copy(a->document));
    json_object_set(document, "args", json_object_get(b->document, "args"));
    bool same = json_equal(document, b->document);
    json_decref(document);
    return same;
}

/* Records are kept by name and shape, so two specs with the same of both would share one. */
static const clr_op *earlier_namesake(const clr_spec_set *set, size_t index)
{
    const clr_op *op = set->specs[index].op;
    for (size_t i = 0; i < index; i++) {
        const clr_op *other = set->specs[i].op;
        if (strcmp(op->name, other->name) == 0 && !clr_digest_equal(&op->key, &other->key) &&
            json_equal(op->default_shape, other->default_shape))
            return other;
    }
    return NULL;
}

static clrec_status check_specs(clr_spec_set *set, const char *path, clrec_error *error)
{
    if (!set->count)
        return clr_fail(error, CLREC_NOT_FOUND, "there is no spec (*.json) under %s", path);
    for (size_t i = 0; i < set->count; i++) {
        clr_spec *spec = &set->specs[i];
        if (spec->not_runnable && !set->is_tvm_module)
            return clr_fail(error, CLREC_BAD_INPUT, "%s", spec->not_runnable);
        const clr_op *namesake = earlier_namesake(set, i);
        if (!namesake)
            continue;
        if (!differ_only_in_args(spec->op, namesake))
            return clr_fail(
                error, CLREC_BAD_INPUT,
                "two different specs under %s are named '%s'; give one another \"name\"", path,
                namesake->name);
        json_array_append_new(
            set->warnings,
            json_sprintf("two specs named '%s' differ only in their arguments; the first is built",
                         namesake->name));
        clr_spec_clear(spec);
        memmove(spec, spec + 1, (--set->count - i--) * sizeof *spec);
    }
    return CLREC_OK;
}

clrec_status clr_spec_set_load(const char *path, clr_spec_set *set, clrec_error *error)
{
    *set = (clr_spec_set){.warnings = clr_must(json_array())};
    struct stat info;
    const char *extension = strrchr(path, '.');
    set->is_folder = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    set->is_tvm_module = !set->is_folder && extension && strcmp(extension, ".cl") == 0;
    if (set->is_folder) {
        CLR_TRY(clr_spec_load_folder(path, &set->specs, &set->count, error));
    } else if (set->is_tvm_module) {
        CLR_TRY(clr_tvm_module_load(path, &set->specs, &set->count, error));
    } else {
        set->specs = clr_alloc(1, sizeof *set->specs);
        CLR_TRY(clr_spec_load(path, set->specs, error));
        set->count = 1;
    }
    return check_specs(set, path, error);
}

bool clr_spec_set_is_folder(const char *name)
{
    struct stat info;
    return stat(name, &info) == 0 && S_ISDIR(info.st_mode) && !clr_template_file(name, ".json");
}

void clr_spec_set_search_local(clr_spec_set *set, bool all)
{
    for (clr_spec *spec = set->specs; spec < set->specs + set->count; spec++) {
        clrec_error cause;
        if ((all || !spec->op->param_count) && clr_spec_search_local(spec, &cause) != CLREC_OK)
            json_array_append_new(set->warnings, clr_json_text(cause.message));
    }
}

clrec_status clr_spec_set_load_each(char *const *names, size_t count, clr_spec_set *set,
                                    clrec_error *error)
{
    *set = (clr_spec_set){.specs = clr_alloc(count, sizeof *set->specs), .count = count};
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_spec_load_runnable(names[i], &set->specs[i], error));
    return CLREC_OK;
}

clrec_status clr_spec_set_check_shape(const clr_spec_set *set, json_t *shape, clrec_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (shape, key, value) {
        bool known = false;
        for (size_t i = 0; i < set->count; i++)
            known |= json_object_get(set->specs[i].op->default_shape, key) != NULL;
        if (!known)
            return clr_fail(error, CLREC_BAD_INPUT, "no spec has the shape variable '%s'", key);
    }
    return CLREC_OK;
}

void clr_spec_set_clear(clr_spec_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        clr_spec_clear(&set->specs[i]);
    free(set->specs);
    json_decref(set->warnings);
    *set = (clr_spec_set){0};
}
