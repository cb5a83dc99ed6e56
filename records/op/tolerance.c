#include "records/op/tolerance.h"

#include <math.h>
#include <string.h>

bool clr_scalars_agree(const clr_type *type, clr_tolerance tolerance, const unsigned char *got,
                       const unsigned char *wanted)
{
    if (memcmp(got, wanted, type->scalar_bytes) == 0)
        return true;
    double value = clr_scalar_load(type, got), want = clr_scalar_load(type, wanted);
    if (isnan(want))
        return isnan(value);
    double allowed = tolerance.atol + tolerance.rtol * fabs(want);
    if (isinf(want) || (type->kind != CLR_FLOATING && allowed < 1))
        return false;
    return fabs(value - want) <= allowed;
}
