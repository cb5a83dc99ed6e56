#include "records/select/shape_range.h"

#include "records/base/json.h"

#include <math.h>

static const double UNRELATED = 1e20;

bool clr_range_bounds(const json_t *member, int64_t *low, int64_t *high)
{
    *low = clr_json_int(member, "from", 0);
    *high = clr_json_int(member, "to", 0);
    return json_is_object(member);
}

static double ratio(const json_t *member, const json_t *value)
{
    int64_t from, to;
    bool varies = clr_range_bounds(member, &from, &to);
    if (!json_is_number(value) || !(varies || json_is_number(member)))
        return json_equal(member, value) ? 1 : UNRELATED;
    double wanted = json_number_value(value);
    double nearest =
        varies ? fmin(fmax(wanted, (double)from), (double)to) : json_number_value(member);
    return 1 + fabs(wanted - nearest) / (1 + fmin(fabs(wanted), fabs(nearest)));
}

double clr_range_distance(const json_t *range, const json_t *shape)
{
    double distance = 1;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)shape, name, value)
        distance *= ratio(json_object_get(range, name), value);
    return distance;
}

double clr_range_breadth(const json_t *range)
{
    double breadth = 0;
    int64_t low, high;
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)range, name, member)
        if (clr_range_bounds(member, &low, &high))
            breadth += log((double)high - (double)low + 1);
    return breadth;
}

void clr_range_describe(clr_text *out, const json_t *range)
{
    json_t *spelled = json_object();
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)range, name, member) {
        int64_t low, high;
        json_t *value = clr_range_bounds(member, &low, &high)
                            ? json_sprintf("%lld..%lld", (long long)low, (long long)high)
                            : json_incref(member);
        out->failed |= json_object_set_new(spelled, name, value) != 0;
    }
    clr_json_assignments(out, spelled);
    json_decref(spelled);
}
