#include "tuner/inspect/record_run.h"

#include "manage/export/select.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/process/sandbox.h"
#include "tuner/inspect/deployed.h"

enum { DEFAULT_TIMEOUT_S = 600 };

/*
 * JSON text cannot carry a path that is not UTF-8. The child is a fork made after the request, so
 * it is sent the request's address and reads its own copy.
 */
static clrec_status run_in_child(json_t *address, json_t **report, clrec_error *error)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return clr_run_deployed((json_t *)(intptr_t)json_integer_value(address), report, error);
}

/* The library only says that nothing serves, which misleads if the name is misspelt. */
static void explain_unknown_name(const char *folder, const char *name, clrec_error *error)
{
    clr_store *store = NULL;
    if (clr_store_open(folder, false, &store, NULL) != CLREC_OK)
        return;
    clr_record_list named = {0};
    if (clr_store_list_records(store, name, NULL, NULL, &named, NULL) == CLREC_OK && !named.count)
        clr_fail_unselected(store, &(clr_selection){.name = name}, "record", error);
    clr_record_list_clear(&named);
    clr_store_close(store);
}

clrec_status clr_run_record(const char *store_path, const char *name, json_t *options,
                            json_t **report, clrec_error *error)
{
    json_t *request = clr_must(json_copy(options));
    json_object_set_new(request, "store", json_string_nocheck(store_path));
    json_object_set_new(request, "name", json_string_nocheck(name));
    json_t *address = clr_must(json_integer((intptr_t)request));
    clr_sandbox sandbox = {0};
    clrec_status status =
        clr_sandbox_call(&sandbox, run_in_child, address,
                         clr_json_number(options, "timeout", DEFAULT_TIMEOUT_S), report, error);
    clr_sandbox_close(&sandbox);
    json_decref(address);
    json_decref(request);
    if (status == CLREC_NOT_FOUND)
        explain_unknown_name(store_path, name, error);
    return status;
}
