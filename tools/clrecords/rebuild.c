#include "support/base/alloc.h"
#include "tools/cli/build_requests.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/clrecords/reading.h"
#include "tuner/session/stored_spec.h"

#include <stdlib.h>

static const clr_option OPTIONS[] = {
    {"name", CLR_OPTION_TEXT, "NAME", "only this operation"},
    CLR_POOL_OPTIONS,
    {0},
};

typedef struct rebuilding {
    const clr_arguments *arguments;
    clr_session session;
    clr_build_report report;
    size_t damaged;
} rebuilding;

static void make_request(const clr_session *session, const clr_record *record, const clr_spec *spec,
                         clr_build_request *request)
{
    clrec_error error;
    if (clr_build_request_init(request, session, spec, record->shape, record->params, &error) !=
        CLREC_OK)
        request->failure = error;
    request->problem.reference_variant = json_incref(json_object_get(record->notes, "anchor"));
    request->final.notes = json_copy(record->notes);
    /* It describes the time, which is taken anew. */
    json_object_del(request->final.notes, "cold_cache");
}

static clrec_status rebuild_for_model(rebuilding *self, clrec_error *error)
{
    clr_session *session = &self->session;
    clr_damage_sink sink = clr_cli_damage_sink(&self->damaged);
    clr_record_list records = {0};
    CLR_TRY(clr_store_list_records(
        session->store, clr_json_string(self->arguments->options, "name", NULL),
        &clr_pool_identity(session->pool)->model_key, &sink, &records, error));
    clr_spec *specs = clr_alloc(records.count, sizeof *specs);
    clr_build_request *requests = clr_alloc(records.count, sizeof *requests);
    size_t count = 0;
    for (size_t i = 0; i < records.count; i++) {
        const clr_record *record = &records.items[i];
        if (clr_spec_from_record(session->store, record, &specs[i], error) != CLREC_OK) {
            clr_error_prefix(error, "'%s' must be tuned or built again from its spec",
                             record->name);
            sink.report(sink.context, error);
        } else if (clr_record_is_ready(session, record)) {
            self->report.untouched++;
        } else {
            make_request(session, record, &specs[i], &requests[count++]);
        }
    }
    clrec_status status =
        clr_cli_run_build_requests(session, requests, count, &self->report, error);
    for (size_t i = 0; i < records.count; i++)
        clr_spec_clear(&specs[i]);
    free(specs);
    free(requests);
    clr_record_list_clear(&records);
    return status;
}

static clrec_status rebuild(rebuilding *self, clrec_error *error)
{
    const char *path = self->arguments->operands[0];
    clr_store *existing = NULL;
    CLR_TRY(clr_store_open(path, false, &existing, error));
    clr_store_close(existing);
    CLR_TRY(clr_cli_open_session(self->arguments, path, &self->session, error));
    for (size_t i = 0; i < clr_pool_model_count(self->session.pool); i++) {
        clr_cli_choose_model(&self->session, i);
        CLR_TRY(rebuild_for_model(self, error));
    }
    if (json_array_size(self->report.entries) || self->report.untouched || self->damaged)
        return CLREC_OK;
    const char *name = clr_json_string(self->arguments->options, "name", NULL);
    return clr_fail(
        error, CLREC_NOT_FOUND, "%s has no record%s%s for %s; 'clrecords list' shows what it has",
        path, name ? " of " : "", name ? name : "", clr_pool_identity(self->session.pool)->name);
}

static int run(const clr_arguments *arguments)
{
    rebuilding self = {.arguments = arguments};
    clrec_error error;
    int code = rebuild(&self, &error) == CLREC_OK
                   ? clr_cli_print_build_report(arguments, &self.report)
                   : clr_cli_fail(&error);
    clr_cli_close_session(&self.session);
    json_decref(self.report.entries);
    return code == CLR_EXIT_DONE && self.damaged ? CLR_EXIT_FAILED : code;
}

const clr_command clr_command_rebuild = {
    .name = "rebuild",
    .operands = "DIR",
    .summary = "Make the binaries anew after a driver update or damage, with no search",
    .details =
        "Each is built from the stored source and checked. Records that are fine stay as they are.",
    .example = "clrecords rebuild out --device 0",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
