/*
 * The order in which a look-up tries records: the exact shape, the choice of a selector whose range
 * holds it, the nearest shapes, the nearest with new defines, and then other models of device. The
 * library and `clrecords explain` both use it, so the explanation is always what the library would
 * do.
 */
#ifndef CLR_RECORDS_LOAD_CHOOSE_H
#define CLR_RECORDS_LOAD_CHOOSE_H

#include "records/load/candidate.h"

typedef struct clr_chooser {
    /* Set *done to stop. To keep the candidate, copy it and zero the original. */
    clrec_status (*consider)(void *context, clr_candidate *candidate, bool *done,
                             clrec_error *error);
    void (*damaged)(void *context, const clrec_error *damage); /* for an unreadable record */
    void *context;
} clr_chooser;

/*
 * Passes each record, already evaluated, to the chooser: this model's from the exact shape
 * outwards, likewise the same card's under other names and its architecture's, then, if
 * `other_models` is set, other models' from the most similar. A record is read only when its turn
 * comes.
 */
CLR_CHECKED clrec_status clr_choose(const clr_lookup *lookup, const clr_chooser *chooser,
                                    clrec_error *error);

#endif
