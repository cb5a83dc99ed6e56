/*
 * Chooses a reference variant for a spec that has no reference. The first few variants that run
 * each give a fingerprint of their outputs, as a vote. One from the largest group that agrees
 * becomes the reference variant, so that a wrong first variant does not set the standard. propose.c
 * runs the vote. A zeroed struct has no votes yet.
 */
#ifndef CLR_TUNER_SESSION_CONSENSUS_H
#define CLR_TUNER_SESSION_CONSENSUS_H

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_consensus {
    json_t *ballots; /* [parameters, fingerprint] of each voter */
    size_t running;  /* voters that have not reported yet */
} clr_consensus;

bool clr_consensus_wants_voters(const clr_consensus *consensus);
void clr_consensus_vote(clr_consensus *consensus, const json_t *params, const json_t *fingerprint);

size_t clr_consensus_voters(const clr_consensus *consensus);
json_t *clr_consensus_voter(const clr_consensus *consensus, size_t index);

/* The index of the voter nearest the middle of the largest group; the earliest wins a tie. */
size_t clr_consensus_winner(const clr_consensus *consensus);
void clr_consensus_clear(clr_consensus *consensus);

#endif
