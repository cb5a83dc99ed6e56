#include "tuner/offline/rebuild.h"

#include "manage/review/review.h"
#include "support/base/alloc.h"
#include "tuner/offline/target_record.h"
#include "tuner/offline/targets.h"

#include <stdlib.h>
#include <string.h>

typedef struct wanted_record {
    clr_target_record record;
    size_t task; /* in this round; records with one program share a task */
    bool done;
} wanted_record;

typedef struct rebuild {
    clr_store *store;
    const clr_builder *builder;
    json_t *results;
    clr_build_totals *totals;
    wanted_record *wanted;
    size_t count;
    json_t *versions; /* of the compilers that were looked for, or else {"error"} */
} rebuild;

static void add_donor(rebuild *self, const clr_record *record)
{
    clr_target_record *wanted = NULL;
    for (size_t i = self->count; !wanted && i-- > 0;) {
        const clr_record *other = self->wanted[i].record.donors[0].record;
        if (strcmp(other->name, record->name) != 0)
            break;
        wanted = json_equal(other->shape, record->shape) ? &self->wanted[i].record : NULL;
    }
    if (!wanted) {
        wanted = &self->wanted[self->count++].record;
        *wanted = (clr_target_record){.store = self->store, .builder = self->builder};
    }
    wanted->donors = clr_grow(wanted->donors, wanted->donor_count, sizeof *wanted->donors);
    wanted->donors[wanted->donor_count++] =
        clr_donor_of(self->store, record, &self->builder->target);
    qsort(wanted->donors, wanted->donor_count, sizeof *wanted->donors, clr_donor_compare);
}

static json_t *version_of(rebuild *self, const char *compiler)
{
    json_t *version = json_object_get(self->versions, compiler);
    clrec_error error;
    if (version)
        return version;
    if (clr_offline_compiler_check(compiler, &self->builder->target, &version, &error) != CLREC_OK)
        version = clr_must(json_pack("{so}", "error", clr_json_text(error.message)));
    json_object_set_new(self->versions, compiler, version);
    return version;
}

/* A compiler's complaint says more than why an earlier variant did not suit. */
static void note_failure(clr_target_record *record, const char *message)
{
    clr_error_set(&record->failure, CLREC_NOT_FOUND, "%s", message);
}

/* Finds the record's next variant whose compiler is here, or else reports that it has failed. */
static bool next_task(rebuild *self, wanted_record *wanted, clr_build_task *task)
{
    while (clr_target_record_next(&wanted->record, task)) {
        const json_t *version = version_of(self, task->unit.compiler);
        if (json_is_string(version))
            return true;
        note_failure(&wanted->record, clr_json_string(version, "error", ""));
        clr_build_task_clear(task);
    }
    wanted->done = true;
    json_array_append_new(self->results, clr_target_record_failure(&wanted->record));
    if (self->totals->first_failure == CLREC_OK)
        self->totals->first_failure = CLREC_NOT_FOUND;
    return false;
}

static size_t plan_round(rebuild *self, clr_build_task *tasks)
{
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        wanted_record *wanted = &self->wanted[i];
        clr_build_task *task = &tasks[count];
        if (wanted->done || !next_task(self, wanted, task))
            continue;
        for (wanted->task = 0; wanted->task < count; wanted->task++)
            if (clr_build_tasks_equal(&tasks[wanted->task], task))
                break;
        if (wanted->task < count) {
            clr_build_task_clear(task);
            continue;
        }
        count++;
        if (!clr_target_record_reuse(&wanted->record, version_of(self, task->unit.compiler), task))
            self->totals->builds++;
    }
    return count;
}

static clrec_status end_round(rebuild *self, const clr_build_task *tasks, clrec_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        wanted_record *wanted = &self->wanted[i];
        const clr_build_task *task = &tasks[wanted->task];
        if (wanted->done)
            continue;
        wanted->done = task->built;
        if (!task->built) {
            note_failure(&wanted->record, clr_text_string(&task->log));
            continue;
        }
        json_t *result;
        CLR_TRY(clr_target_record_publish(&wanted->record, task,
                                          version_of(self, task->unit.compiler), &result, error));
        if (result)
            json_array_append_new(self->results, result);
        else
            self->totals->up_to_date++;
    }
    return CLREC_OK;
}

/* Each round builds, in parallel, one variant for every record that is still wanted. */
static clrec_status run_rounds(rebuild *self, clrec_error *error)
{
    clr_build_task *tasks = clr_alloc(self->count, sizeof *tasks);
    clrec_status status = CLREC_OK;
    for (size_t count; status == CLREC_OK && (count = plan_round(self, tasks));) {
        clr_builder_run(self->builder, tasks, count);
        status = end_round(self, tasks, error);
        for (size_t i = 0; i < count; i++)
            clr_build_task_clear(&tasks[i]);
    }
    free(tasks);
    return status;
}

clrec_status clr_rebuild_for_target(clr_store *store, const char *name, const clr_builder *builder,
                                    const clr_damage_sink *sink, json_t *results,
                                    clr_build_totals *totals, clrec_error *error)
{
    clr_record_list records;
    CLR_TRY(clr_store_list_records(store, name, NULL, sink, &records, error));
    rebuild self = {store, builder, results, totals, .versions = clr_must(json_object())};
    self.wanted = clr_alloc(records.count, sizeof *self.wanted);
    clrec_status status = clr_review_list(store, &records, error);
    for (size_t i = 0; status == CLREC_OK && i < records.count; i++)
        if (!records.items[i].withdrawn && !clr_identity_is_target(&records.items[i].identity))
            add_donor(&self, &records.items[i]);
    if (status == CLREC_OK)
        status = self.count ? run_rounds(&self, error)
                            : clr_fail(error, CLREC_NOT_FOUND,
                                       "the store has no record%s%s to take parameters from; "
                                       "'cltuner build' makes one on any device",
                                       name ? " of " : "", name ? name : "");
    for (size_t i = 0; i < self.count; i++)
        clr_target_record_clear(&self.wanted[i].record);
    free(self.wanted);
    json_decref(self.versions);
    clr_record_list_clear(&records);
    return status;
}
