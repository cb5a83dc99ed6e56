/*
 * Tells which variants are the same code once they are preprocessed, so that one build serves them
 * all. Each kind of code has an id: the build key of the first variant that was seen to have it. A
 * variant that is in any doubt has its own build key as its id.
 *
 * Where the answer depends on the driver's own macros, a worker's compiler is asked, once. These
 * calls then step the pool, so other jobs' callbacks may run inside them.
 */
#ifndef CLR_TUNER_SESSION_CODE_TABLE_H
#define CLR_TUNER_SESSION_CODE_TABLE_H

#include "records/base/arena.h"
#include "records/base/map.h"
#include "records/op/launch.h"
#include "tuner/session/state.h"

/* For the launches of one pipeline. Set the first two members, and zero the rest. */
typedef struct clr_code_table {
    clr_session *session;
    const clr_pipeline *pipeline;
    struct clr_code_entry *entries;
    size_t count;
    clr_arena texts;   /* the entries' macros */
    char *newest_code; /* the last entry's, which is mostly wanted next; NULL unless it is sure */
    clr_map by_build_key, by_code; /* to an entry's index plus one */
    json_t *answers;               /* for each compiler, as in tuner/share/preprocess.h */
} clr_code_table;

CLR_CHECKED clrec_status clr_code_table_id(clr_code_table *table, const clr_launch *launch,
                                           clr_digest *id, clrec_error *error);

/*
 * The preprocessed code with this id, which the caller frees. NULL if it is in doubt, or is for
 * another compiler than the driver's.
 */
CLR_CHECKED clrec_status clr_code_table_text(clr_code_table *table, const clr_digest *id,
                                             char **code, clrec_error *error);
void clr_code_table_clear(clr_code_table *table);

#endif
