/*
 * Evaluates the expression of an #if, for preprocess.c. Compilers differ in the width of its
 * integers, so only what gives the same in every width is evaluated here.
 */
#ifndef CLR_TUNER_SHARE_CONDITION_H
#define CLR_TUNER_SHARE_CONDITION_H

#include "support/source/macro_replacement.h"

/* The tokens have had their macros replaced, and a name counts as 0. False if it cannot tell. */
bool clr_condition_evaluate(const clr_pp_token *tokens, bool *holds);

#endif
