#include "tuner/session/consensus.h"

#include "records/base/error.h"

#include <criterion/criterion.h>

Test(consensus, the_middle_of_the_largest_group_wins)
{
    static const struct {
        const char *name;
        double allowed;
        double results[6];
        size_t winner;
    } cases[] = {
        {"one voter", 1, {5}, 0},
        {"a tie", 1, {5, 9}, 0},
        {"a wrong first", 1, {9, 5, 5}, 1},
        {"no majority", 1, {2, 9, 5, 7, 5}, 2},
        {"a small error that the sum allows", 1, {5.5, 5, 5.001, 5}, 2},
        {"integers", 0, {5, 6, 6}, 1},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_consensus consensus = {0};
        for (size_t k = 0; cases[i].results[k] != 0; k++) {
            json_t *voter = json_pack("[i[[ff]]]", (int)k, cases[i].results[k], cases[i].allowed);
            clr_consensus_vote(&consensus, json_array_get(voter, 0), json_array_get(voter, 1));
            json_decref(voter);
        }
        json_t *winner = clr_consensus_voter(&consensus, clr_consensus_winner(&consensus));
        double result = cases[i].results[json_integer_value(winner)];
        cr_expect_float_eq(result, cases[i].results[cases[i].winner], 0.01, "%s", cases[i].name);
        clr_consensus_clear(&consensus);
    }
}

Test(consensus, voters_under_way_count_towards_the_five)
{
    cr_expect(clr_consensus_wants_voters(&(clr_consensus){.running = 4}));
    cr_expect_not(clr_consensus_wants_voters(&(clr_consensus){.running = 5}));
}
