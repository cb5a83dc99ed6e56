/*
 * The facts of a launch that a selector's cost formulas read: how many work-groups it has along
 * each dimension, and in how many waves they cross the device. They show a half-empty tile, a last
 * wave that leaves most of the device idle, or a split, whatever the kernel computes. The tuner
 * fits the formulas to the same numbers that the library later gives them.
 */
#ifndef CLR_RECORDS_SELECT_GRID_H
#define CLR_RECORDS_SELECT_GRID_H

#include "records/op/env.h"

typedef enum clr_grid_fact {
    CLR_GRID_X,
    CLR_GRID_Y,
    CLR_GRID_Z,
    CLR_GRID_WAVES,
    CLR_GRID_FACT_COUNT
} clr_grid_fact;

/* "grid.x" and so on, as formulas spell them. */
extern const char *const clr_grid_names[CLR_GRID_FACT_COUNT];

typedef struct clr_grid {
    double facts[CLR_GRID_FACT_COUNT]; /* each is 1 or more */
} clr_grid;

/*
 * For the variant in `env`, and its operation's pipeline. Of the steps that run, it takes the first
 * with the most dimensions. False if none runs or a size cannot be evaluated. It evaluates nothing
 * else, and so is quick.
 */
bool clr_grid_of(const clr_pipeline *pipeline, clr_env *env, uint32_t compute_units,
                 clr_grid *grid);

/* Makes a pipeline that gives the same grids sooner while only the shape changes. It lives in
 * `env`. */
CLR_CHECKED clrec_status clr_grid_specialize(clr_env *env, clr_pipeline *pipeline,
                                             clrec_error *error);

#endif
