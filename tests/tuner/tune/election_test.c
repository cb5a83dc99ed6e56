#include "tuner/tune/election.h"

#include "records/base/error.h"

#include <criterion/criterion.h>

Test(election, the_middle_of_the_largest_group_wins)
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
        clr_election election = {0};
        for (size_t k = 0; cases[i].results[k] != 0; k++) {
            json_t *voter = json_pack("[i[[ff]]]", (int)k, cases[i].results[k], cases[i].allowed);
            clr_election_vote(&election, json_array_get(voter, 0), json_array_get(voter, 1));
            json_decref(voter);
        }
        json_t *winner = clr_election_voter(&election, clr_election_winner(&election));
        double result = cases[i].results[json_integer_value(winner)];
        cr_expect_float_eq(result, cases[i].results[cases[i].winner], 0.01, "%s", cases[i].name);
        clr_election_clear(&election);
    }
}

Test(election, voters_under_way_count_towards_the_five)
{
    cr_expect(clr_election_wants_voters(&(clr_election){.running = 4}));
    cr_expect_not(clr_election_wants_voters(&(clr_election){.running = 5}));
}
