#include "tuner/tune/election.h"

#include "probe/sys/alloc.h"
#include "tuner/measure/verdict.h"

enum { VOTERS = 5 };

size_t clr_election_voters(const clr_election *election)
{
    return json_array_size(election->ballots);
}

bool clr_election_wants_voters(const clr_election *election)
{
    return clr_election_voters(election) + election->running < VOTERS;
}

void clr_election_vote(clr_election *election, const json_t *params, const json_t *fingerprint)
{
    if (!election->ballots)
        election->ballots = clr_must(json_array());
    json_array_append_new(election->ballots, json_pack("[OO?]", params, fingerprint));
}

json_t *clr_election_voter(const clr_election *election, size_t index)
{
    return json_array_get(json_array_get(election->ballots, index), 0);
}

static const json_t *fingerprint_of(const clr_election *election, size_t index)
{
    return json_array_get(json_array_get(election->ballots, index), 1);
}

size_t clr_election_winner(const clr_election *election)
{
    size_t winner = 0;
    size_t most = 0;
    double nearest = 0;
    for (size_t i = 0; i < clr_election_voters(election); i++) {
        size_t votes = 0;
        double apart = 0;
        for (size_t k = 0; k < clr_election_voters(election); k++) {
            double distance =
                clr_fingerprint_distance(fingerprint_of(election, i), fingerprint_of(election, k));
            votes += distance <= 1;
            apart += distance <= 1 ? distance : 0;
        }
        /* One wrong value among a million hides within the sum's tolerance, but not from this. */
        if (votes > most || (votes == most && apart < nearest)) {
            most = votes;
            nearest = apart;
            winner = i;
        }
    }
    return winner;
}

void clr_election_clear(clr_election *election)
{
    json_decref(election->ballots);
    *election = (clr_election){0};
}
