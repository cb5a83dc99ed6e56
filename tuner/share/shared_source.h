/*
 * Joins the preprocessed code of several variants into the source of one program, so that they pay
 * the compiler's fixed cost once. Each *member* gets its own copy of every function, type and
 * constant, under a name with its suffix. Its helper functions become static, which saves
 * compiling a copy that nothing calls.
 *
 * A member must mean what it means alone, or else the program must fail to build. Code for which
 * that cannot be promised is refused, and is then built alone.
 */
#ifndef CLR_TUNER_SHARE_SHARED_SOURCE_H
#define CLR_TUNER_SHARE_SHARED_SOURCE_H

#include "records/base/text.h"

/* A zeroed struct has no members. */
typedef struct clr_shared_source {
    clr_text text;
    size_t member_count;
    clr_text settings; /* the pragmas that stay in force, which all members must have alike */
} clr_shared_source;

/* `code` is what clr_preprocess wrote. False, with nothing added, if it is refused. */
bool clr_shared_source_add(clr_shared_source *source, const char *code, const char *suffix);
void clr_shared_source_clear(clr_shared_source *source);

#endif
