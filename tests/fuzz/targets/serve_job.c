#include "support/base/alloc.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/serve/request.h"
#include "tuner/spec/candidate.h"
#include "tuner/spec/templates.h"

static const clr_source_root FILES = {.embedded = clr_template_files};

static const char WORKLOAD[] =
    "{\"shape\": {\"n\": 8}, \"args\": [{\"name\": \"y\", \"type\": \"int\", \"size\": \"n\","
    " \"access\": \"out\", \"expect\": \"i\"}]}";
static const char CANDIDATE[] =
    "{\"source\": {\"text\": \"\"}, \"kernel\": \"k\", \"global\": [1]}";

/* Workers lay a candidate over its workload's data, so the two must have the very same. */
static void require_same_data(const clr_op *workload, const clr_op *joined)
{
    FUZZ_REQUIRE(joined->blob_count == workload->blob_count);
    FUZZ_REQUIRE(joined->reference_kind == workload->reference_kind);
    for (size_t i = 0; i < joined->arg_count; i++) {
        const clr_arg *arg = &joined->args[i];
        if (i < workload->arg_count)
            FUZZ_REQUIRE(arg->access == workload->args[i].access);
        else if (arg->kind == CLR_ARG_BUFFER)
            FUZZ_REQUIRE(arg->access == CLR_TEMP);
    }
}

/* The part that the job lacks is a known good one. */
static bool join(const json_t *given_workload, const json_t *given_candidate, clrec_error *error)
{
    json_t *usual_workload = clr_must(json_loads(WORKLOAD, 0, NULL));
    json_t *usual_candidate = clr_must(json_loads(CANDIDATE, 0, NULL));
    clr_spec workload, joined;
    bool accepted = clr_workload_spec_read(&FILES, given_workload ? given_workload : usual_workload,
                                           "w", &workload, error) == CLREC_OK &&
                    clr_candidate_spec_read(&FILES, &workload,
                                            given_candidate ? given_candidate : usual_candidate,
                                            &joined, error) == CLREC_OK;
    if (accepted) {
        require_same_data(workload.op, joined.op);
        fuzz_use_op(joined.op);
        clr_candidate_spec_clear(&joined);
    }
    clr_spec_clear(&workload);
    json_decref(usual_candidate);
    json_decref(usual_workload);
    return accepted;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_request request;
    bool accepted = clr_request_read("job", input, &request, error) == CLREC_OK;
    FUZZ_REQUIRE(request.id);
    if (accepted && request.kind == CLR_REQUEST_OPEN)
        accepted = join(json_object_get(request.body, "spec"), NULL, error);
    if (accepted && request.kind == CLR_REQUEST_MEASURE)
        accepted = join(NULL, json_object_get(request.body, "candidate"), error);
    json_decref(request.body);
    return accepted;
}
