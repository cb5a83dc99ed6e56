#include "tuner/space/summary.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

json_t *clr_count_json(double count)
{
    return count > 0x1p53 ? json_real(count) : json_integer((json_int_t)count);
}

json_t *clr_space_summary(clr_space *space)
{
    const clr_domain *domain = clr_space_domain(space);
    json_t *params = clr_must(json_object());
    for (size_t a = 0; a < domain->axis_count; a++)
        json_object_set_new(params, domain->axes[a].name, json_integer(domain->axes[a].count));

    json_t *constraints = clr_must(json_array()), *limits = clr_must(json_array());
    const clr_rejection *rejection;
    for (size_t left = clr_space_rejections(space, &rejection); left; left--, rejection++) {
        json_t *entry = clr_must(json_pack("{s:o, s:o}", rejection->limit ? "limit" : "constraint",
                                           clr_json_text(rejection->text), "removes",
                                           clr_count_json(rejection->variants)));
        if (rejection->estimated)
            json_object_set_new(entry, "estimated", json_true());
        json_array_append_new(rejection->limit ? limits : constraints, entry);
    }

    clr_text why = {0};
    clr_space_why_empty(space, &why);
    json_t *summary = json_pack(
        "{s:o, s:o, s:b, s:o, s:o, s:o, s:o}", "total", clr_count_json(domain->total), "valid",
        clr_count_json(domain->valid), "estimated", domain->estimated, "params", params,
        "constraints", constraints, "limits", limits, "emptied_by", clr_json_text(why.data));
    clr_text_free(&why);
    return clr_must(summary);
}
