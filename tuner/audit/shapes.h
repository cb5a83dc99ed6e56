/*
 * Chooses the shapes at which a winner is audited: those where kernels go wrong, among those that
 * its binary would be served at. They are one tile and several, a tile less and more one, each
 * variable at its least, each variable long, and some at random. All are small enough to cost
 * milliseconds, and the same variant at the same tuned shape always gets the same ones.
 */
#ifndef CLR_TUNER_AUDIT_SHAPES_H
#define CLR_TUNER_AUDIT_SHAPES_H

#include "records/op/launch.h"

enum { CLR_MAX_AUDIT_SHAPES = 48 };

typedef struct clr_audit_shape {
    json_t *shape;
    bool is_small; /* enough for a simulator */
    /* The tuned shape, or that with whole tiles taken away: a fault here is a fault there. */
    bool is_like_tuned;
    bool on_device; /* false for the tuned shape, and for one that needs another build */
} clr_audit_shape;

/* In the order of their importance. A zeroed struct is empty. */
typedef struct clr_audit_shapes {
    clr_audit_shape items[CLR_MAX_AUDIT_SHAPES];
    size_t count;
} clr_audit_shapes;

void clr_audit_shapes_choose(clr_audit_shapes *shapes, const clr_env *tuned, const json_t *params,
                             const clr_limits *limits);
void clr_audit_shapes_clear(clr_audit_shapes *shapes);

#endif
