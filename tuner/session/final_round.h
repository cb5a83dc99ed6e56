/*
 * The finalists of one problem, and the record that comes of them. A search or a build fills in the
 * finalists, finalize.c chooses among them, and publish.c writes the record. The round owns all
 * that it points to, except the problem.
 */
#ifndef CLR_TUNER_SESSION_FINAL_ROUND_H
#define CLR_TUNER_SESSION_FINAL_ROUND_H

#include "records/store/record.h"
#include "tuner/session/finalist.h"

enum { CLR_MAX_FINALISTS = 6 };

typedef struct clr_final_round {
    const clr_problem *problem;
    /* The extra place is for the incumbent: the variant of the record in the store. */
    clr_finalist finalists[CLR_MAX_FINALISTS + 1];
    size_t count;
    bool force;    /* publish even if the incumbent is the only finalist */
    json_t *notes; /* more for the record's notes, or NULL */

    /* The outcome. */
    bool has_record;
    clr_record record;
    size_t tied; /* other finalists whose time is within the noise of the winner's */
} clr_final_round;

void clr_final_round_clear(clr_final_round *final);

#endif
