#include "manage/prune/prune.h"

#include "manage/journal/rewrite.h"
#include "manage/review/review.h"
#include "manage/verify/verify.h"
#include "records/base/json.h"
#include "records/store/content.h"
#include "records/store/selector_file.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct pruner {
    clr_store *store;
    const clr_prune_options *options;
    clr_path_list files;
    json_t *needed;        /* paths, as keys */
    json_t *versions;      /* [op_key, op_since_ns] by the path of each record */
    json_t *refuted_names; /* as keys: those that will lose a refutation */
    json_t *removals;
    clr_path_list to_remove; /* in the order of the removals */
} pruner;

static void need(pruner *prune, const char *path)
{
    json_object_set_new_nocheck(prune->needed, path, json_true());
}

static uint64_t size_of(clr_store *store, const char *path)
{
    int fd;
    uint64_t size;
    if (clr_store_open_file(store, path, &fd, &size, NULL) != CLREC_OK)
        return 0;
    close(fd);
    return size;
}

static void plan_removal(pruner *prune, const char *path, const char *reason, uint64_t bytes)
{
    if (!clr_path_list_add(&prune->to_remove, path))
        clr_must(NULL);
    json_array_append_new(prune->removals,
                          clr_must(json_pack("{so ss sI}", "path", clr_json_text(path), "reason",
                                             reason, "bytes", (json_int_t)bytes)));
}

static void plan_file_removal(pruner *prune, const char *path, const char *reason)
{
    plan_removal(prune, path, reason, size_of(prune->store, path));
}

static clrec_status need_document(pruner *prune, const clr_digest *document, clrec_error *error)
{
    clr_path path = clr_path_of_document(document);
    if (json_object_get(prune->needed, path.text))
        return CLREC_OK;
    clr_op *op;
    CLR_TRY(clr_store_get_op(prune->store, document, &op, error));
    need(prune, path.text);
    for (size_t i = 0; i < op->blob_count; i++)
        need(prune, clr_path_of_blob(&op->blobs[i]).text);
    clr_op_destroy(op);
    return CLREC_OK;
}

static void need_binary(pruner *prune, const clr_binary *binary)
{
    need(prune, clr_path_of_clbin(binary).text);
    need(prune, clr_path_of_binary_info(binary).text);
}

static clrec_status plan_record(pruner *prune, const char *path, clrec_error *error)
{
    clr_record record;
    clrec_status status = clr_record_read(prune->store, path, &record, error);
    bool is_learned = prune->options->learned && clr_json_flag(record.notes, "learned");
    if (status == CLREC_OK && (is_learned || clr_record_is_orphan(prune->store, &record))) {
        plan_file_removal(prune, path,
                          is_learned ? "a learned program"
                                     : "a record of a selector that was replaced");
        clr_record_clear(&record);
        return CLREC_OK;
    }
    if (status == CLREC_OK)
        status = need_document(prune, &record.document, error);
    if (status == CLREC_OK) {
        for (size_t i = 0; i < record.binary_count; i++)
            need_binary(prune, &record.binaries[i]);
        json_object_set_new_nocheck(
            prune->versions, path,
            json_pack("[sI]", record.op_key.hex, (json_int_t)record.op_since_ns));
    } else if (status == CLREC_DAMAGED && prune->options->damaged) {
        plan_file_removal(prune, path, record.name[0] ? "its source is lost" : "damaged");
        status = CLREC_OK;
    }
    clr_record_clear(&record);
    return status;
}

/* The records sort before it, so those that stay are known. */
static clrec_status plan_selector(pruner *prune, const char *path, clrec_error *error)
{
    clr_selector selector;
    clrec_status status = clr_selector_read(prune->store, path, &selector, error);
    bool has_record = false;
    for (size_t i = 0; i < selector.variant_count; i++)
        has_record |=
            json_object_get(prune->versions, clr_selector_record_path(&selector, i).text) != NULL;
    clr_selector_clear(&selector);
    if (status != CLREC_OK && !(status == CLREC_DAMAGED && prune->options->damaged))
        return status;
    if (!has_record)
        plan_file_removal(prune, path,
                          status == CLREC_OK ? "a selector without records" : "damaged");
    return CLREC_OK;
}

static clrec_status plan_binary_info(pruner *prune, const char *path, clrec_error *error)
{
    clr_binary binary;
    json_t *body;
    clrec_status status = clr_binary_info_read(prune->store, path, &binary, &body, error);
    if (status != CLREC_OK)
        return status == CLREC_DAMAGED ? CLREC_OK : status;
    bool learned = clr_json_flag(json_object_get(body, "notes"), "learned");
    json_decref(body);
    if (!learned || prune->options->learned)
        return CLREC_OK;
    if (prune->options->damaged)
        status = clr_verify_file(prune->store, clr_path_of_clbin(&binary).text, error);
    if (status == CLREC_OK)
        need_binary(prune, &binary);
    return status == CLREC_DAMAGED || status == CLREC_NOT_FOUND ? CLREC_OK : status;
}

typedef struct line_filter {
    const pruner *prune;
    clr_line_set *kept; /* NULL to count only */
    uint64_t kept_bytes;
    size_t dropped, damaged;
} line_filter;

static bool is_stale(const pruner *prune, const clr_line *line)
{
    const clr_trial *trial = &line->trial;
    const json_t *version = json_object_get(
        prune->versions,
        clr_path_of_record(line->name, &trial->identity->model_key, trial->shape).text);
    /* A trial newer than the record is from a search that has not written its record yet. */
    return version &&
           strcmp(json_string_value(json_array_get(version, 0)), trial->op_key.hex) != 0 &&
           trial->ended_ns < json_integer_value(json_array_get(version, 1));
}

static clrec_status filter_line(void *context, const clr_line *line, clrec_error *error)
{
    line_filter *lines = context;
    clr_pruned_trials which = lines->prune->options->trials;
    if (which == CLR_PRUNE_ALL_TRIALS ||
        (which == CLR_PRUNE_STALE_TRIALS && is_stale(lines->prune, line))) {
        lines->dropped++;
        if (clr_trial_refutes(&line->trial))
            json_object_set_new(lines->prune->refuted_names, line->name, json_true());
        return CLREC_OK;
    }
    lines->kept_bytes += line->size + 1;
    return lines->kept ? clr_line_set_add(lines->kept, line, error) : CLREC_OK;
}

static void count_damage(void *context, const clrec_error *damage)
{
    (void)damage;
    ((line_filter *)context)->damaged++;
}

static clrec_status filter_journal(line_filter *lines, const char *path, clrec_error *error)
{
    return clr_journal_read_file(lines->prune->store, path, filter_line, lines,
                                 &(clr_damage_sink){count_damage, lines}, error);
}

static clrec_status plan_journal(pruner *prune, const char *path, clrec_error *error)
{
    if (prune->options->trials == CLR_PRUNE_NO_TRIALS && !prune->options->damaged)
        return CLREC_OK;
    line_filter lines = {.prune = prune};
    CLR_TRY(filter_journal(&lines, path, error));
    if (!lines.dropped && !(lines.damaged && prune->options->damaged))
        return CLREC_OK;
    char reason[80];
    snprintf(reason, sizeof reason, "%zu trials and %zu damaged lines", lines.dropped,
             lines.damaged);
    uint64_t size = size_of(prune->store, path);
    plan_removal(prune, path, reason, size > lines.kept_bytes ? size - lines.kept_bytes : 0);
    return CLREC_OK;
}

static clrec_status plan_other(pruner *prune, const char *path, clrec_error *error)
{
    static const char *const reasons[CLR_FILE_KIND_COUNT] = {
        [CLR_FILE_TEMPORARY] = "left by an interrupted write",
        [CLR_FILE_BLOB] = "data that no record uses",
        [CLR_FILE_DOCUMENT] = "a source that no record uses",
        [CLR_FILE_CLBIN] = "a binary that no record lists",
        [CLR_FILE_BINARY_INFO] = "describes a binary that no record lists",
        [CLR_FILE_SUPERSEDED] = "a record of an earlier version",
    };
    clr_file_kind kind = clr_path_kind(path);
    if (kind == CLR_FILE_JOURNAL)
        return plan_journal(prune, path, error);
    if (!reasons[kind] || json_object_get(prune->needed, path))
        return CLREC_OK;
    if ((kind == CLR_FILE_DOCUMENT || kind == CLR_FILE_SUPERSEDED) &&
        clr_verify_file(prune->store, path, error) == CLREC_NEWER_FORMAT)
        return CLREC_NEWER_FORMAT;
    plan_file_removal(prune, path, reasons[kind]);
    return CLREC_OK;
}

static clrec_status plan(pruner *prune, clrec_error *error)
{
    clr_path_list *files = &prune->files;
    for (const char *const *area = clr_store_areas; *area; area++)
        CLR_TRY(clr_store_walk(prune->store, *area, CLR_AREA_DEPTH, files, error));
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        clr_file_kind kind = clr_path_kind(path);
        if (kind == CLR_FILE_RECORD)
            CLR_TRY(plan_record(prune, path, error));
        else if (kind == CLR_FILE_SELECTOR)
            CLR_TRY(plan_selector(prune, path, error));
        else if (kind == CLR_FILE_BINARY_INFO)
            CLR_TRY(plan_binary_info(prune, path, error));
        else if (kind == CLR_FILE_FOLDER)
            CLR_TRY(clr_verify_file(prune->store, path, error));
    }
    /* In reverse, a file is removed before those it names, so an interruption does no damage. */
    for (size_t i = files->count; i-- > 0;)
        CLR_TRY(plan_other(prune, files->paths[i], error));
    return CLREC_OK;
}

/* Copies the refutations into the records that they concern, before their lines go. */
static clrec_status review_pruned_names(const pruner *prune, clrec_error *error)
{
    for (const char *name = NULL; (name = clr_json_next_key(prune->refuted_names, name));)
        CLR_TRY(clr_review(prune->store, name, NULL, error));
    return CLREC_OK;
}

static clrec_status remove_planned(const pruner *prune, const char *path, clrec_error *error)
{
    clr_line_set kept = {0};
    clrec_status status = CLREC_OK;
    if (clr_path_kind(path) == CLR_FILE_JOURNAL)
        status = filter_journal(&(line_filter){.prune = prune, .kept = &kept}, path, error);
    if (status == CLREC_OK)
        status = clr_line_set_write(&kept, prune->store, path, error);
    clr_line_set_clear(&kept);
    clr_path folder;
    snprintf(folder.text, sizeof folder.text, "%s", path);
    for (char *slash; (slash = strrchr(folder.text, '/')) != strchr(folder.text, '/');) {
        *slash = '\0';
        clr_store_remove_folder(prune->store, folder.text);
    }
    return status;
}

clrec_status clr_prune(clr_store *store, const clr_prune_options *options, json_t **removals,
                       clrec_error *error)
{
    *removals = clr_must(json_array());
    pruner prune = {.store = store,
                    .options = options,
                    .needed = clr_must(json_object()),
                    .versions = clr_must(json_object()),
                    .refuted_names = clr_must(json_object()),
                    .removals = *removals};
    clrec_status status = plan(&prune, error);
    if (status == CLREC_DAMAGED)
        clr_error_set(error, status,
                      "%s. What the store needs is in doubt, so nothing was removed: "
                      "`clrecords verify` says how to mend it",
                      error ? error->message : "");
    if (status == CLREC_OK && !options->dry_run)
        status = review_pruned_names(&prune, error);
    for (size_t i = 0; status == CLREC_OK && !options->dry_run && i < prune.to_remove.count; i++)
        status = remove_planned(&prune, prune.to_remove.paths[i], error);
    clr_path_list_clear(&prune.files);
    clr_path_list_clear(&prune.to_remove);
    json_decref(prune.needed);
    json_decref(prune.versions);
    json_decref(prune.refuted_names);
    return status;
}
