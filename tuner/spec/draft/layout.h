/*
 * Writes the members of a drafted spec from a finished study, for draft.c. The shape, the launch
 * and the arguments' sizes are guessed here, mostly from names. Nothing here calls a compiler.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_LAYOUT_H
#define CLR_TUNER_SPEC_DRAFT_LAYOUT_H

#include "tuner/spec/draft/study.h"

void clr_draft_layout(const clr_study *study, json_t *spec);

#endif
