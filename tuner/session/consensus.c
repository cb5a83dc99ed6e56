#include "tuner/session/consensus.h"

#include "support/base/alloc.h"
#include "tuner/measure/host_check.h"

enum { VOTERS = 5 };

size_t clr_consensus_voters(const clr_consensus *consensus)
{
    return json_array_size(consensus->ballots);
}

bool clr_consensus_wants_voters(const clr_consensus *consensus)
{
    return clr_consensus_voters(consensus) + consensus->running < VOTERS;
}

void clr_consensus_vote(clr_consensus *consensus, const json_t *params, const json_t *fingerprint)
{
    if (!consensus->ballots)
        consensus->ballots = clr_must(json_array());
    json_array_append_new(consensus->ballots, json_pack("[OO?]", params, fingerprint));
}

json_t *clr_consensus_voter(const clr_consensus *consensus, size_t index)
{
    return json_array_get(json_array_get(consensus->ballots, index), 0);
}

static const json_t *fingerprint_of(const clr_consensus *consensus, size_t index)
{
    return json_array_get(json_array_get(consensus->ballots, index), 1);
}

size_t clr_consensus_winner(const clr_consensus *consensus)
{
    size_t winner = 0;
    size_t most = 0;
    double nearest = 0;
    for (size_t i = 0; i < clr_consensus_voters(consensus); i++) {
        size_t votes = 0;
        double apart = 0;
        for (size_t k = 0; k < clr_consensus_voters(consensus); k++) {
            double distance = clr_fingerprint_distance(fingerprint_of(consensus, i),
                                                       fingerprint_of(consensus, k));
            votes += distance <= 1;
            apart += distance <= 1 ? distance : 0;
        }
        /*
         * One wrong value among a million stays within a fingerprint's tolerance, but it moves that
         * voter away from the others.
         */
        if (votes > most || (votes == most && apart < nearest)) {
            most = votes;
            nearest = apart;
            winner = i;
        }
    }
    return winner;
}

void clr_consensus_clear(clr_consensus *consensus)
{
    json_decref(consensus->ballots);
    *consensus = (clr_consensus){0};
}
