/* Which entries of hints (tuner/hints/file.h) belong to a spec. */
#include "tuner/spec/spec.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static bool is_entry_for(const json_t *entry, const clr_op *op)
{
    return strcmp(clr_json_string(entry, "name", op->name), op->name) == 0;
}

void clr_spec_add_hints(clr_spec *spec, const json_t *entries, bool cold)
{
    json_t *all = clr_must(cold || !spec->hints ? json_array() : json_copy(spec->hints));
    size_t own_count = json_array_size(all);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (is_entry_for(entry, spec->op))
            json_array_append(all, entry);
    }
    spec->added_hint_count = json_array_size(all) - own_count;
    json_decref(spec->hints);
    spec->hints = all;
    spec->starts_cold = cold;
}

static bool has_param(const clr_op *op, const char *name)
{
    size_t p = 0;
    while (p < op->param_count && strcmp(op->params[p].name, name) != 0)
        p++;
    return p < op->param_count;
}

/* The first of an entry's parameters that the operation lacks, or NULL. */
static const char *unknown_param(const json_t *entry, const clr_op *op)
{
    const json_t *variants = json_object_get(entry, "variants");
    const char *name;
    json_t *unused;
    for (size_t i = 0; i < json_array_size(variants); i++)
        json_object_foreach (json_object_get(json_array_get(variants, i), "params"), name, unused)
            if (!has_param(op, name))
                return name;
    return NULL;
}

static char *describe_unknown_param(const clr_op *op, const char *name)
{
    const char **names = (const char **)clr_alloc(op->param_count + 1, sizeof *names);
    for (size_t p = 0; p < op->param_count; p++)
        names[p] = op->params[p].name;
    const char *closest = clr_closest_word(name, names, op->param_count);
    free((void *)names);
    clr_text text = {0};
    clr_text_printf(&text, "%s has no parameter \"%.64s\", so that part of the hints is ignored",
                    op->name, clr_is_identifier(name) ? name : "?");
    if (closest)
        clr_text_printf(&text, "; did you mean %s?", closest);
    return clr_must(clr_text_take(&text));
}

char *clr_specs_hints_warning(const clr_spec *specs, size_t count, const json_t *entries)
{
    bool any_serves = false;
    for (const clr_spec *spec = specs; spec < specs + count; spec++) {
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            if (!is_entry_for(entry, spec->op))
                continue;
            any_serves = true;
            const char *unknown = unknown_param(entry, spec->op);
            if (unknown)
                return describe_unknown_param(spec->op, unknown);
        }
    }
    return any_serves ? NULL
                      : clr_must(clr_format("the hints have no entry whose \"name\" is %s",
                                            specs->op->name));
}

json_t *clr_spec_known_variants(const clr_spec *spec, const clr_hint_place *here)
{
    json_t *known = clr_must(json_copy(spec->op->start));
    json_t *hinted = clr_hinted_variants(spec->hints, here);
    json_array_extend(known, hinted);
    json_decref(hinted);
    return known;
}
