/*
 * report_store DIR [hostile] TRIALS: writes a store whose times follow a known rule. TILE matters
 * most, then WX, then STAGE; the other parameters do not matter. The winner has TILE=4 WX=64
 * STAGE=1.
 */
#include "manage/journal/journal.h"
#include "records/base/clock.h"
#include "records/base/random.h"
#include "records/store/record.h"
#include "tools/cli/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOSTILE "</script><img src=x onerror=window.hit=1><!--<script>{{data}}\"'&amp;\xE2\x80\xA8"

enum { BEST_NS = 250000 };

typedef struct writer {
    const char *name, *text;
    clr_journal *journal;
    clr_record record;
    clr_random random;
} writer;

static json_t *params_of(const writer *self, int tile, int wx, int stage, int number)
{
    return json_pack("{si si si ss si si}", "WX", 8 << wx, "TILE", 1 + tile, "STAGE", stage,
                     self->text, number % 2 ? self->text : "plain", "__proto__", number / 2 % 3,
                     "SALT", number / 6);
}

static clrec_status add_trial(writer *self, int number, clrec_error *error)
{
    int tile = (int)clr_random_below(&self->random, 8), stage = number / 7 % 2;
    int wx = (int)clr_random_below(&self->random, 6);
    double slowness = (1 + 0.9 * abs(tile - 3)) * (1 + 0.3 * abs(wx - 3)) * (stage ? 1 : 1.2);
    char log[1024];
    snprintf(log, sizeof log, "building\nk.cl:%d: error: %s\n\xFF", number, self->text);
    json_t *params = params_of(self, tile, wx, stage, number);
    clr_trial trial = {.op_key = self->record.op_key,
                       .identity = &self->record.identity,
                       .shape = self->record.shape,
                       .params = params,
                       .build_ns = 400 * CLR_NS_PER_MS,
                       .elapsed_ns = (number + 1) * CLR_NS_PER_S / 8,
                       .ended_ns = (number + 1000) * CLR_NS_PER_S / 8};
    if (number % 25 == 24) {
        trial.outcome = number % 100 == 99 ? CLR_TRIAL_CRASHED : CLR_TRIAL_BUILD_FAILED;
        trial.message = log;
    } else {
        trial.time_ns = (int64_t)(BEST_NS * slowness * (1 + clr_random_unit(&self->random) / 20));
        trial.spread_ns = trial.time_ns / 100;
        trial.launches = 7;
    }
    clrec_status status = clr_journal_append(self->journal, &trial, error);
    json_decref(params);
    return status;
}

static clrec_status add_search(writer *self, clr_store *store, int rows, int trials,
                               clrec_error *error)
{
    clr_record *record = &self->record;
    clr_record_clear(record);
    json_t *identity =
        json_pack("{s{ss ss si si} s{ss ss ss}}", "model", "vendor", self->text, "name", self->text,
                  "compute_units", 8, "adreno_model", 0, "driver", "platform_version", self->text,
                  "device_version", self->text, "driver_version", self->text);
    clrec_status status = clr_identity_from_json(identity, &record->identity, error);
    json_decref(identity);
    CLR_TRY(status);
    snprintf(record->name, sizeof record->name, "%s", self->name);
    snprintf(record->checked_against, sizeof record->checked_against, "reference");
    record->op_key = record->document = record->build_key = clr_digest_of("", 0);
    record->shape = json_pack("{si}", "rows", rows);
    record->params = params_of(self, 3, 3, 1, 1);
    record->time_ns = BEST_NS;
    record->flops = 1e9;
    for (int number = 0; number < trials; number++)
        CLR_TRY(add_trial(self, number, error));
    return clr_store_put_record(store, record, error);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    writer self = {.name = argc > 3 ? "<img src=x onerror=window.hit=1>" : "blur",
                   .text = argc > 3 ? HOSTILE : "MODE"};
    int trials = (int)strtol(argv[argc - 1], NULL, 10);
    clr_store *store = NULL;
    clrec_error error;
    bool done = clr_store_open(argv[1], true, &store, &error) == CLREC_OK &&
                clr_journal_open(store, self.name, &self.journal, &error) == CLREC_OK &&
                add_search(&self, store, 1080, trials, &error) == CLREC_OK &&
                add_search(&self, store, 720, 1, &error) == CLREC_OK &&
                add_search(&self, store, 480, 0, &error) == CLREC_OK;
    clr_record_clear(&self.record);
    clr_journal_close(self.journal);
    clr_store_close(store);
    return done ? 0 : clr_cli_fail(&error);
}
