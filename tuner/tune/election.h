/*
 * Where a spec has no reference, the first few variants that run vote with their results. One of
 * the largest group that agrees becomes the anchor, so a wrong first variant does not set the
 * standard.
 */
#ifndef CLR_TUNE_ELECTION_H
#define CLR_TUNE_ELECTION_H

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_election {
    json_t *ballots; /* [parameters, fingerprint] of each voter */
    size_t running;  /* voters that have not reported yet */
} clr_election;

bool clr_election_wants_voters(const clr_election *election);
void clr_election_vote(clr_election *election, const json_t *params, const json_t *fingerprint);

size_t clr_election_voters(const clr_election *election);
json_t *clr_election_voter(const clr_election *election, size_t index);

/* The index of the voter nearest the middle of the largest group; the earliest wins a tie. */
size_t clr_election_winner(const clr_election *election);
void clr_election_clear(clr_election *election);

#endif
