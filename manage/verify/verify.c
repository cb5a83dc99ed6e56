#include "manage/verify/verify.h"

#include "manage/journal/reader.h"
#include "records/base/json.h"
#include "records/store/content.h"
#include "records/store/selector_file.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define RESTORE "restore it from a copy (git, or `clrecords merge`), or "

static const char rebuild[] = RESTORE "run `clrecords rebuild` on its device and then "
                                      "`clrecords prune --damaged`";
static const char retune[] = RESTORE "repeat the `cltuner tune` or `build` that made it, which "
                                     "keeps its trials; `clrecords prune --damaged` gives it up";
static const char drop_line[] =
    RESTORE "drop the line with `clrecords prune --damaged`; the other "
            "lines hold, and the next `cltuner tune` tries what was lost";

static const char *const remedies[CLR_FILE_KIND_COUNT] = {
    [CLR_FILE_FOLDER] = "put a real folder in its place",
    [CLR_FILE_BLOB] = retune,
    [CLR_FILE_DOCUMENT] = retune,
    [CLR_FILE_CLBIN] = rebuild,
    [CLR_FILE_BINARY_INFO] = rebuild,
    [CLR_FILE_JOURNAL] = drop_line,
    [CLR_FILE_SUPERSEDED] = "remove it with `clrecords prune`",
    [CLR_FILE_RECORD] = retune,
    [CLR_FILE_SELECTOR] = retune,
};

typedef struct checker {
    clr_store *store;
    clr_verify_report *report;
    json_t *seen;        /* paths, as keys, that were reported or followed from a record */
    const char *journal; /* the one being read */
} checker;

clrec_status clr_verify_file(clr_store *store, const char *path, clrec_error *error)
{
    clr_text bytes = {0};
    clr_record record = {0};
    clr_selector selector = {0};
    clr_binary binary;
    json_t *body = NULL;
    clrec_status status = CLREC_OK;
    switch (clr_path_kind(path)) {
    case CLR_FILE_FOLDER:
        return clr_fail_wrong_type(store, path, "it is not a plain folder", error);
    case CLR_FILE_BLOB:
    case CLR_FILE_CLBIN:
        status = clr_bytes_read(store, path, &bytes, error);
        break;
    case CLR_FILE_DOCUMENT:
        status = clr_document_read(store, path, &body, error);
        break;
    case CLR_FILE_BINARY_INFO:
        status = clr_binary_info_read(store, path, &binary, &body, error);
        break;
    case CLR_FILE_SUPERSEDED:
    case CLR_FILE_RECORD:
        status = clr_record_read(store, path, &record, error);
        break;
    case CLR_FILE_SELECTOR:
        status = clr_selector_read(store, path, &selector, error);
        break;
    default:
        break;
    }
    clr_text_free(&bytes);
    clr_selector_clear(&selector);
    clr_record_clear(&record);
    json_decref(body);
    return status;
}

static void add_problem(checker *check, const char *path, const clrec_error *problem)
{
    const char *remedy = remedies[strchr(path, '/') ? clr_path_kind(path) : CLR_FILE_FOLDER];
    if (problem->status == CLREC_NEWER_FORMAT) {
        remedy = "use a later release; this one leaves the file alone";
        check->report->newer++;
    } else if (clr_store_is_link(check->store, path)) {
        remedy = "put what it points to in its place, as `cp -rL` does for a whole store";
    } else if (problem->status == CLREC_IO) {
        remedy = "check its permissions and the disk";
    }
    json_array_append_new(check->report->problems,
                          clr_must(json_pack("{so so ss}", "path", clr_json_text(path), "problem",
                                             clr_json_text(problem->message), "mend", remedy)));
    json_object_set_new_nocheck(check->seen, path, json_true());
}

static bool mark_seen(checker *check, const char *path)
{
    if (json_object_get(check->seen, path))
        return false;
    json_object_set_new_nocheck(check->seen, path, json_true());
    return true;
}

/*
 * Reports the file at `path`, which `owner` names, if it is missing. A writer may have replaced the
 * owner and removed the file since the folder was listed, so the owner must still hold `mention`.
 */
static void require(checker *check, const char *owner, const char *mention, const char *path)
{
    clr_text text = {0};
    clrec_error problem;
    if (mark_seen(check, path) &&
        clr_store_read(check->store, path, 0, &text, NULL) == CLREC_NOT_FOUND &&
        clr_store_read(check->store, owner, SIZE_MAX, &text, NULL) == CLREC_OK &&
        strstr(text.data, mention)) {
        clr_error_set(&problem, CLREC_DAMAGED, "%s/%s is missing, and %s needs it",
                      clr_store_label(check->store), path, owner);
        add_problem(check, path, &problem);
    }
    clr_text_free(&text);
}

static void follow_document(checker *check, const clr_digest *document)
{
    clr_path path = clr_path_of_document(document);
    if (!mark_seen(check, path.text))
        return;
    clr_op *op;
    clrec_error problem;
    if (clr_store_get_op(check->store, document, &op, &problem) != CLREC_OK) {
        add_problem(check, path.text, &problem);
        return;
    }
    for (size_t i = 0; i < op->blob_count; i++)
        require(check, path.text, op->blobs[i].hex, clr_path_of_blob(&op->blobs[i]).text);
    clr_op_destroy(op);
}

static clrec_status check_record(checker *check, const char *path, clrec_error *error)
{
    clr_record record;
    CLR_TRY(clr_record_read(check->store, path, &record, error));
    follow_document(check, &record.document);
    for (size_t i = 0; i < record.binary_count; i++) {
        const clr_binary *binary = &record.binaries[i];
        require(check, path, binary->sha256.hex, clr_path_of_clbin(binary).text);
        require(check, path, binary->sha256.hex, clr_path_of_binary_info(binary).text);
    }
    clr_record_clear(&record);
    return CLREC_OK;
}

static clrec_status check_binary_info(checker *check, const char *path, clrec_error *error)
{
    clr_binary binary;
    json_t *body;
    CLR_TRY(clr_binary_info_read(check->store, path, &binary, &body, error));
    json_decref(body);
    require(check, path, binary.sha256.hex, clr_path_of_clbin(&binary).text);
    return CLREC_OK;
}

static clrec_status check_selector(checker *check, const char *path, clrec_error *error)
{
    clr_selector selector;
    CLR_TRY(clr_selector_read(check->store, path, &selector, error));
    /* No other selector of that range has the same date. */
    char *date =
        clr_must(clr_format("%lld", (long long)clr_json_int(selector.body, "tuned_ns", 0)));
    for (size_t i = 0; i < selector.variant_count; i++)
        require(check, path, date, clr_selector_record_path(&selector, i).text);
    free(date);
    clr_selector_clear(&selector);
    return CLREC_OK;
}

static clrec_status count_trial(void *context, const clr_line *line, clrec_error *error)
{
    (void)line, (void)error;
    ((checker *)context)->report->trials++;
    return CLREC_OK;
}

static void report_line(void *context, const clrec_error *damage)
{
    checker *check = context;
    add_problem(check, check->journal, damage);
}

static clrec_status check_file(checker *check, const char *path, clrec_error *error)
{
    clr_file_kind kind = clr_path_kind(path);
    check->report->files[kind]++;
    if (kind == CLR_FILE_RECORD)
        return check_record(check, path, error);
    if (kind == CLR_FILE_SELECTOR)
        return check_selector(check, path, error);
    if (kind == CLR_FILE_BINARY_INFO)
        return check_binary_info(check, path, error);
    if (kind != CLR_FILE_JOURNAL)
        return clr_verify_file(check->store, path, error);
    check->journal = path;
    return clr_journal_read_file(check->store, path, count_trial, check,
                                 &(clr_damage_sink){report_line, check}, error);
}

/*
 * Reports any failure but a lack of memory as a problem. A vanished file was removed by a writer.
 */
static clrec_status note(checker *check, const char *path, clrec_status status,
                         const clrec_error *problem, clrec_error *error)
{
    if (status == CLREC_NO_MEMORY)
        return clr_fail_memory(error);
    if (status != CLREC_OK && status != CLREC_NOT_FOUND)
        add_problem(check, path, problem);
    return CLREC_OK;
}

clrec_status clr_verify(clr_store *store, clr_verify_report *report, clrec_error *error)
{
    *report = (clr_verify_report){.problems = clr_must(json_array())};
    checker check = {store, report, clr_must(json_object()), NULL};
    clrec_status status = CLREC_OK;
    /*
     * The areas are listed in order of dependency, so a file is checked before any that names it.
     */
    for (const char *const *area = clr_store_areas; *area && status == CLREC_OK; area++) {
        clr_path_list files = {0};
        clrec_error problem;
        status = clr_store_walk(store, *area, CLR_AREA_DEPTH, &files, &problem);
        status = note(&check, *area, status, &problem, error);
        for (size_t i = 0; i < files.count && status == CLREC_OK; i++) {
            status = check_file(&check, files.paths[i], &problem);
            status = note(&check, files.paths[i], status, &problem, error);
        }
        clr_path_list_clear(&files);
    }
    json_decref(check.seen);
    return status;
}
