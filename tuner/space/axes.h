/*
 * Evaluates the lists of values of an operation's parameters, for one shape and one device. This is
 * the first step in building a space (space.c). Values keep the spec's order and a repeated one
 * counts once, so that no variant is tried twice.
 */
#ifndef CLR_TUNER_SPACE_AXES_H
#define CLR_TUNER_SPACE_AXES_H

#include "records/op/env.h"
#include "tuner/space/domain.h"

/* Fills one axis for each parameter. The values are valid as long as `env` and the arena are. */
CLR_CHECKED clrec_status clr_axes_evaluate(const clr_env *env, clr_arena *arena, clr_axis *axes,
                                           clrec_error *error);

#endif
