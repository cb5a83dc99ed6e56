/*
 * A variant's *siblings* are the others that are the same code. Once it is built they cost only
 * their launches, so propose.c tries them first. This module finds the parameters in which they may
 * differ, and chooses the variants whose siblings a guided search should try.
 */
#ifndef CLR_TUNER_SESSION_SIBLINGS_H
#define CLR_TUNER_SESSION_SIBLINGS_H

#include "tuner/session/tuning.h"

/*
 * Sets is_free[axis] if another value of that parameter leaves the code at this point as it is. It
 * may not for every value, so check each sibling's code.
 */
CLR_CHECKED clrec_status clr_find_free_axes(clr_tuning *tuning, clr_shape_search *shape_search,
                                            const uint32_t *point, const clr_digest *code,
                                            bool *is_free, clrec_error *error);

/* Call it for each variant that works and whose program a worker keeps. */
void clr_siblings_note_result(clr_shape_search *shape_search, const json_t *params,
                              const clr_digest *code, double time_ns);

/* The fastest variant that is still close to the best and was not taken before. New, or NULL. */
json_t *clr_siblings_take_parent(clr_shape_search *shape_search);

#endif
