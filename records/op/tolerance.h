/*
 * The one rule for whether a computed scalar is right. The tuner's checks on the host and the
 * library's self-test both use it, so that what passed when it was tuned passes when deployed.
 */
#ifndef CLR_RECORDS_OP_TOLERANCE_H
#define CLR_RECORDS_OP_TOLERANCE_H

#include "records/op/type.h"

typedef struct clr_tolerance {
    double rtol, atol;
} clr_tolerance;

/* Any NaN matches an expected NaN. An infinity matches only itself. */
bool clr_scalars_agree(const clr_type *type, clr_tolerance tolerance, const unsigned char *got,
                       const unsigned char *wanted);

#endif
