/* The values of an operation's parameters, for one shape and one device. */
#ifndef CLR_TUNER_SPACE_AXES_H
#define CLR_TUNER_SPACE_AXES_H

#include "records/op/env.h"
#include "tuner/space/domain.h"

/* Fills one axis for each parameter, without repeated values. They need `env` and the arena. */
CLR_CHECKED clrec_status clr_axes_evaluate(const clr_env *env, clr_arena *arena, clr_axis *axes,
                                           clrec_error *error);

#endif
