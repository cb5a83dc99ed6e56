#include "tuner/inspect/space_query.h"

#include "probe/facts/hw_file.h"
#include "probe/probe.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/space/summary.h"

enum { EXACT_BUDGET_FACTOR = 256 };

static clrec_status find_hw(clr_space_query *query, clrec_error *error)
{
    if (query->hw_path)
        return clr_hw_file_read(query->hw_path, &query->hw, error);
    if (!query->device && !query->spec.op->hw_count)
        return CLREC_OK;
    clrec_status status =
        clr_probe_device(json_string_value(query->device), query->warnings, &query->hw, error);
    if (status != CLREC_OK && !query->device)
        clr_error_prefix(error, "the spec reads hw.%s, so it needs a device or --hw",
                         query->spec.op->hw_names[0]);
    return status;
}

static clrec_status create(const clr_space_query *query, const json_t *shape, clr_space **space,
                           clrec_error *error)
{
    clr_limits stated = clr_limits_from_hw(query->hw);
    const clr_limits *limits = query->hw_path || query->device ? &stated : NULL;
    clrec_status status =
        query->exact
            ? clr_space_create_within(query->spec.op, shape, query->hw, limits,
                                      EXACT_BUDGET_FACTOR * CLR_SPACE_USUAL_BUDGET, space, error)
            : clr_space_create(query->spec.op, shape, query->hw, limits, space, error);
    if (status != CLREC_OK)
        clr_spec_locate(&query->spec, error);
    return status;
}

static json_t *summarise(const clr_space_query *query, const json_t *given, clr_space *space)
{
    json_t *summary = clr_space_summary(space);
    json_t *shape = clr_must(json_copy(query->spec.op->default_shape));
    if (given)
        json_object_update(shape, (json_t *)given);
    json_object_set_new(summary, "shape", shape);
    const char *why = clr_json_string(summary, "emptied_by", NULL);
    if (why)
        json_array_append_new(query->warnings, json_sprintf("no variant is valid: %s", why));
    else if (clr_space_domain(space)->estimated)
        json_array_append_new(
            query->warnings,
            json_sprintf("\"valid\" is estimated from a sample; %s",
                         query->exact ? "constraints on fewer parameters each could be counted"
                                      : "--exact tries harder"));
    return summary;
}

static clrec_status count_shapes(clr_space_query *query, clrec_error *error)
{
    const json_t *shapes = query->shapes;
    CLR_TRY(create(query, json_array_get(shapes, 0), &query->space, error));
    query->summary = summarise(query, json_array_get(shapes, 0), query->space);
    if (json_array_size(shapes) > 1)
        json_object_set_new(query->summary, "shapes", json_pack("[o]", json_copy(query->summary)));
    for (size_t s = 1; s < json_array_size(shapes); s++) {
        clr_space *space;
        CLR_TRY(create(query, json_array_get(shapes, s), &space, error));
        json_array_append_new(json_object_get(query->summary, "shapes"),
                              summarise(query, json_array_get(shapes, s), space));
        clr_space_destroy(space);
    }
    return CLREC_OK;
}

clrec_status clr_space_query_run(clr_space_query *query, const char *name, clrec_error *error)
{
    query->warnings = clr_must(json_array());
    CLR_TRY(clr_spec_load(name, &query->spec, error));
    CLR_TRY(find_hw(query, error));
    return count_shapes(query, error);
}

void clr_space_query_clear(clr_space_query *query)
{
    json_decref(query->warnings);
    json_decref(query->summary);
    clr_space_destroy(query->space);
    json_decref(query->hw);
    clr_spec_clear(&query->spec);
}
