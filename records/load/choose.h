/* The order in which records are considered. The library and `clrecords explain` share it. */
#ifndef CLR_RECORDS_LOAD_CHOOSE_H
#define CLR_RECORDS_LOAD_CHOOSE_H

#include "records/load/candidate.h"

typedef struct clr_chooser {
    /* Sets *done to see no more. To keep the candidate, copy it and zero the original. */
    clrec_status (*consider)(void *context, clr_candidate *candidate, bool *done,
                             clrec_error *error);
    void (*damaged)(void *context, const clrec_error *damage); /* for an unreadable record */
    void *context;
} clr_chooser;

/*
 * Shows the chooser each record, judged: this model's from the exact shape outwards, then, if the
 * query asks, other models' from the most similar. A record is read only when its turn comes.
 */
CLR_CHECKED clrec_status clr_choose(const clr_lookup *query, const clr_chooser *chooser,
                                    clrec_error *error);

#endif
