/*
 * Which parameters some source text can name. Without ## that takes the whole name as a token. With
 * it, any run of tokens and numbers that spells the name will do. The answer errs towards yes,
 * which costs a compilation; a wrong no would time the wrong code.
 */
#ifndef CLR_RECORDS_OP_REACH_H
#define CLR_RECORDS_OP_REACH_H

#include "records/op/op.h"

typedef struct clr_reach clr_reach;

/* Both return NULL without memory. */
clr_reach *clr_reach_create(const clr_param *params, size_t count, clr_arena *arena);
clr_reach *clr_reach_copy(const clr_reach *reach, clr_arena *arena);

/* Takes in source text, leaving out comments and literals. False without memory. */
CLR_CHECKED bool clr_reach_add_source(clr_reach *reach, const char *source);

/* Takes in every word, in quotes or not: for options and the values of macros. */
void clr_reach_add_words(clr_reach *reach, const char *text);

bool clr_reach_names(const clr_reach *reach, size_t param);

/* Whether the source has a #define of it: a default. */
bool clr_reach_defines(const clr_reach *reach, size_t param);

#endif
