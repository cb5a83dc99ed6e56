#include "tuner/session/build_costs.h"

#include <math.h>

enum { MIN_MEMBERS = 4, MAX_MEMBERS = 32, MAX_EXPERIMENTS = 8, FREE_FAILURES = 8 };
/* Fewer trials cannot win back the finalists' second builds. */
enum { MIN_TRIALS_LEFT = 24 };
/* Builds vary in time, so only a clear gain counts. */
static const double MAX_COST_RATIO = 0.7;
/* A program gives no result until it is built, and a time limit may end the search before that. */
static const double MAX_BUILD_NS = 2e9;
static const double LIMIT_MARGIN = 3, MIN_LIMIT_NS = 5e9;

static double mean_alone_ns(const clr_build_costs *costs)
{
    return costs->alone_count ? costs->alone_ns / (double)costs->alone_count : 0;
}

void clr_build_costs_note_failure(clr_build_costs *costs, double lost_ns)
{
    if (++costs->programs_failed > FREE_FAILURES)
        costs->shared_ns += lost_ns;
}

size_t clr_build_costs_program_size(const clr_build_costs *costs, size_t worker_count,
                                    double trials_left)
{
    /* A worker's first build is slow, and those alone would make sharing look too good. */
    if (costs->alone_count < MIN_MEMBERS || costs->alone_count < 2 * worker_count)
        return 1;
    if (costs->members_served < MIN_MEMBERS)
        return costs->programs_begun == costs->programs_ended &&
                       costs->programs_ended < MAX_EXPERIMENTS && trials_left >= MIN_TRIALS_LEFT
                   ? MIN_MEMBERS
                   : 1;
    double member_ns = costs->shared_ns / (double)costs->members_served;
    if (member_ns > MAX_COST_RATIO * mean_alone_ns(costs))
        return 1;
    return (size_t)fmin(fmax(MAX_BUILD_NS / fmax(member_ns, 1), MIN_MEMBERS), MAX_MEMBERS);
}

double clr_build_costs_limit_ns(const clr_build_costs *costs, size_t member_count)
{
    return MIN_LIMIT_NS + LIMIT_MARGIN * (double)member_count * mean_alone_ns(costs);
}
