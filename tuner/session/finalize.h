/* From finalists to a record. */
#ifndef CLR_TUNER_SESSION_FINALIZE_H
#define CLR_TUNER_SESSION_FINALIZE_H

#include "records/store/record.h"
#include "tuner/session/finalist.h"

enum { CLR_MAX_FINALISTS = 6 };

typedef struct clr_final {
    const clr_problem *problem;
    /* The last place is for the variant of the record that the store has. */
    clr_finalist finalists[CLR_MAX_FINALISTS + 1];
    size_t count;
    bool force;    /* publish even if the record's variant has no challenger */
    json_t *notes; /* more for the record's notes, or NULL */

    /* The outcome. */
    bool has_record;
    clr_record record;
    size_t tied; /* finalists that the noise does not tell from the winner */
} clr_final;

/*
 * Proves the finalists from their binaries, times them in turns with the variant on record, and
 * publishes the fastest. Hold the lock on the operation's name.
 */
CLR_CHECKED clrec_status clr_finalize(clr_session *session, clr_final *final, clrec_error *error);
void clr_final_clear(clr_final *final);

/* The store's record for the target's shape on the session's model, of whatever source. */
CLR_CHECKED clrec_status clr_read_record(clr_session *session, const clr_problem *problem,
                                         clr_record *record, bool *found, clrec_error *error);

/* Whether the record lists an intact binary for the session's driver, and none that is damaged. */
bool clr_record_is_ready(clr_session *session, const clr_record *record);

#endif
