#include "tuner/replay/replay.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/hints/give.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_PROPOSALS = 256 };

typedef struct replay {
    const clr_time_table *table;
    clr_search *search;
    uint32_t *point;
    const clr_time_table_row **asked, *best;
    size_t asked_count, told_count, failed;
    json_t *gains;
    int64_t *costs_ns; /* CPU time of each proposal, with the results told since the last */
    int64_t last_cpu_ns;
} replay;

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * CLR_NS_PER_S + now.tv_nsec;
}

/* An integer, unless the table's time has fractions of a nanosecond. */
static json_t *time_json(double time_ns)
{
    bool whole = time_ns < 0x1p53 && fabs(time_ns - round(time_ns)) <= time_ns * 1e-12;
    return whole ? json_integer(llround(time_ns)) : json_real(time_ns);
}

static clrec_status give_hints(replay *self, const clr_time_table *warm, uint32_t source,
                               clrec_error *error)
{
    size_t shared = 0;
    for (size_t i = 0; i < warm->row_count; i++) {
        json_t *params = clr_must(clr_domain_params(&warm->domain, warm->rows[i].point));
        if (clr_domain_point(&self->table->domain, params, self->point)) {
            clr_search_hint(self->search, source, self->point, warm->rows[i].time_ns);
            shared++;
        }
        json_decref(params);
    }
    if (!shared)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "warm table %u has no row with the searched table's parameters and values",
                        source + 1);
    return CLREC_OK;
}

static bool ask(replay *self)
{
    if (clr_search_ask(self->search, self->point) != CLR_SEARCH_TRY)
        return false;
    int64_t now_ns = cpu_ns();
    self->costs_ns[self->asked_count] = now_ns - self->last_cpu_ns;
    self->last_cpu_ns = now_ns;
    self->asked[self->asked_count++] = clr_time_table_find(self->table, self->point);
    return true;
}

static void tell(replay *self)
{
    const clr_time_table_row *row = self->asked[self->told_count++];
    clr_search_tell(self->search, row->point, row->time_ns);
    if (row->time_ns < 0) {
        self->failed++;
    } else if (!self->best || row->time_ns < self->best->time_ns) {
        self->best = row;
        json_array_append_new(self->gains,
                              json_pack("{sIso}", "evaluated", (json_int_t)self->told_count,
                                        "time_ns", time_json(row->time_ns)));
    }
}

static void run(replay *self, const clr_replay_options *options)
{
    size_t batch = options->search.parallel ? options->search.parallel : 1;
    self->last_cpu_ns = cpu_ns();
    for (;;) {
        while (self->asked_count - self->told_count < batch && ask(self))
            continue;
        if (self->told_count == self->asked_count)
            return;
        do
            tell(self);
        while (!options->rolling && self->told_count < self->asked_count);
    }
}

static json_t *costs_json(const replay *self)
{
    int64_t total_ns = 0, recent_ns = 0, longest_ns = 0, recent = 0;
    for (size_t i = 0; i < self->asked_count; i++) {
        total_ns += self->costs_ns[i];
        longest_ns = self->costs_ns[i] > longest_ns ? self->costs_ns[i] : longest_ns;
        if (i + RECENT_PROPOSALS >= self->asked_count) {
            recent_ns += self->costs_ns[i];
            recent++;
        }
    }
    return json_pack("{sIsIsI}", "total_ns", (json_int_t)total_ns, "recent_mean_ns",
                     (json_int_t)(recent ? recent_ns / recent : 0), "longest_ns",
                     (json_int_t)longest_ns);
}

static json_t *result_json(const replay *self, bool timed)
{
    const clr_time_table *table = self->table;
    double optimum_ns = INFINITY;
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].time_ns >= 0)
            optimum_ns = fmin(optimum_ns, table->rows[i].time_ns);
    json_t *best = NULL;
    if (self->best)
        best = json_pack("{sososf}", "params", clr_domain_params(&table->domain, self->best->point),
                         "time_ns", time_json(self->best->time_ns), "fraction_of_optimum",
                         optimum_ns / self->best->time_ns);
    return json_pack("{sssIsIsIssso?sOso*}", "strategy", clr_search_strategy(self->search), "rows",
                     (json_int_t)table->row_count, "evaluated", (json_int_t)self->told_count,
                     "failed", (json_int_t)self->failed, "stopped",
                     clr_search_stop_reason(self->search), "best", best, "gains", self->gains,
                     "choosing", timed ? costs_json(self) : NULL);
}

clrec_status clr_replay(const clr_time_table *table, const clr_replay_options *options,
                        json_t **result, clrec_error *error)
{
    replay self = {.table = table};
    CLR_TRY(clr_search_create(&table->domain, &options->search, &self.search, error));
    self.point = clr_alloc(table->domain.axis_count, sizeof *self.point);
    self.asked = clr_alloc(table->row_count, sizeof *self.asked);
    self.costs_ns = clr_alloc(table->row_count, sizeof *self.costs_ns);
    self.gains = clr_must(json_array());
    clrec_status status = CLREC_OK;
    for (uint32_t source = 0; source < options->warm_count && status == CLREC_OK; source++)
        status = give_hints(&self, &options->warm[source], source, error);
    if (status == CLREC_OK && json_array_size(options->hints) &&
        !clr_hints_give(options->hints, NULL, &table->domain, self.search))
        status = clr_fail(error, CLREC_BAD_INPUT, "no hinted variant is near a row of the table");
    if (status == CLREC_OK) {
        run(&self, options);
        *result = clr_must(result_json(&self, options->timed));
    }
    json_decref(self.gains);
    free(self.costs_ns);
    free(self.asked);
    free(self.point);
    clr_search_destroy(self.search);
    return status;
}
