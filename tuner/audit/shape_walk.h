/*
 * Finds shapes that one variant can serve, near a wanted one, for shapes.c. A spec says which
 * shapes it allows only through expressions, so a walk starts at the tuned shape, which is valid,
 * and moves one variable at a time to the nearest value that keeps it so. No driver is called.
 */
#ifndef CLR_TUNER_AUDIT_SHAPE_WALK_H
#define CLR_TUNER_AUDIT_SHAPE_WALK_H

#include "records/op/launch.h"

/* A variable of the shape that can move. Those that cannot, or are no integers, are left out. */
typedef struct clr_shape_axis {
    json_t *names; /* several, if the spec only lets them move together */
    int64_t tuned;
    bool is_size;   /* the data or the grid grows with it */
    bool is_margin; /* they do, but it may be 0 and is usually small, as a padding is */
    int64_t tile;   /* how much of it one work-group covers; 0 if the grid does not tell */
} clr_shape_axis;

typedef struct clr_shape_walk {
    const clr_env *tuned;
    const json_t *params;
    clr_limits limits;
    clr_digest build_key;
    bool any_build; /* also go to shapes whose defines differ */
    clr_shape_axis *axes;
    size_t axis_count;
} clr_shape_walk;

void clr_shape_walk_init(clr_shape_walk *walk, const clr_env *tuned, const json_t *params,
                         const clr_limits *limits, bool any_build);
void clr_shape_walk_clear(clr_shape_walk *walk);

/* A new, valid shape that comes as near as it can to `wanted`, which has a value for each axis. */
json_t *clr_shape_walk_to(const clr_shape_walk *walk, const int64_t *wanted);

/* What a launch at the shape costs: its buffers' bytes, and some for its work-items and flops. */
double clr_shape_walk_cost(const clr_shape_walk *walk, const json_t *shape);

#endif
