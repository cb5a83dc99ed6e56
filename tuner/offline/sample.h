/*
 * Picks variants to compile where nothing can be timed: the spec's `start` and hinted variants,
 * which a search tries first, and then a uniform sample of the space. All of them are valid on the
 * given hardware.
 */
#ifndef CLR_TUNER_OFFLINE_SAMPLE_H
#define CLR_TUNER_OFFLINE_SAMPLE_H

#include "tuner/session/problem.h"

/*
 * *variants is a new array of 1 to `count` different parameter objects. The values in `given`,
 * which may be NULL, replace each variant's own. With no variant, the error says why.
 */
CLR_CHECKED clrec_status clr_sample_variants(const clr_problem *problem, const json_t *hw,
                                             const json_t *given, size_t count, uint64_t seed,
                                             json_t **variants, clrec_error *error);

#endif
