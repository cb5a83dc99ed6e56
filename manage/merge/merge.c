#include "manage/merge/merge.h"

#include "manage/journal/rewrite.h"
#include "manage/merge/merge_selector.h"
#include "manage/review/review.h"
#include "manage/verify/verify.h"
#include "records/base/json.h"
#include "records/store/content.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct merger {
    clr_store *out, *in;
    const clr_damage_sink *sink;
    clr_merge_counts *counts;
    json_t *intact;              /* paths, as keys, that were found intact in `out` */
    clr_record_list incoming;    /* they compete last, when every refutation has been copied */
    clr_selector_list selectors; /* likewise */
    json_t *names;               /* as keys: those that the inputs have trials of */
} merger;

static clrec_status copy_bytes(merger *merge, const char *path, clrec_error *error)
{
    clr_text bytes = {0};
    clrec_status status = clr_bytes_read(merge->in, path, &bytes, error);
    if (status == CLREC_OK)
        status = clr_store_write(merge->out, path, bytes.data, bytes.size, error);
    clr_text_free(&bytes);
    return status;
}

static clrec_status copy_document(merger *merge, const char *path, clrec_error *error)
{
    json_t *body;
    CLR_TRY(clr_document_read(merge->in, path, &body, error));
    clrec_status status = clr_verify_file(merge->out, path, error);
    if (status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
        status = clr_envelope_write(merge->out, path, CLR_TYPE_DOCUMENT, body, error);
    json_decref(body);
    return status;
}

static clrec_status require(merger *merge, const char *path, clrec_error *error)
{
    if (!json_object_get(merge->intact, path))
        CLR_TRY(clr_verify_file(merge->out, path, error));
    json_object_set_new(merge->intact, path, json_true());
    return CLREC_OK;
}

/*
 * The union of two objects, in sorted order. Where both have a key, the lesser value wins (true is
 * less than false), so the order of the merge does not matter.
 */
static json_t *join_notes(json_t *a, json_t *b)
{
    json_t *all = clr_must(json_object()), *sorted = clr_must(json_object());
    json_object_update(all, a);
    json_object_update(all, b);
    for (const char *key = NULL; (key = clr_json_next_key(all, key));) {
        json_t *value = json_object_get(all, key), *other = json_object_get(a, key);
        json_object_set(sorted, key, other && clr_json_compare(other, value) < 0 ? other : value);
    }
    json_decref(all);
    return sorted;
}

/* Merges two descriptions of one binary, whose writers may have given different notes or kinds. */
static void join_infos(json_t *body, json_t *present)
{
    json_t *notes = json_object_get(body, "notes"), *others = json_object_get(present, "notes");
    if (!json_equal(notes, others))
        json_object_set_new(body, "notes", join_notes(notes, others));
    json_t *kind = json_object_get(present, "kind");
    if (clr_json_compare(kind, json_object_get(body, "kind")) > 0)
        json_object_set(body, "kind", kind); /* "portable" promises less */
}

static clrec_status copy_binary_info(merger *merge, const char *path, clrec_error *error)
{
    clr_binary binary, described;
    json_t *body, *present = NULL;
    CLR_TRY(clr_binary_info_read(merge->in, path, &binary, &body, error));
    /* A .clbin sorts before its description, so it has been copied unless it is damaged. */
    clrec_status status = require(merge, clr_path_of_clbin(&binary).text, error);
    if (status == CLREC_OK) {
        status = clr_binary_info_read(merge->out, path, &described, &present, error);
        if (status == CLREC_OK)
            join_infos(body, present);
        if (status == CLREC_OK || status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
            status = clr_envelope_write(merge->out, path, CLR_TYPE_BINARY_INFO, body, error);
        merge->counts->binaries_added += status == CLREC_OK && !present;
    }
    json_decref(body);
    json_decref(present);
    return status;
}

static void note_damage(void *context, const clrec_error *damage)
{
    (void)damage;
    *(bool *)context = true;
}

/*
 * Whether a tuner is writing the journal, or has only just created it. The caller closes *lock
 * unless it is -1.
 */
static bool is_growing(clr_store *store, const char *path, int *lock)
{
    uint64_t size;
    if (clr_store_open_file(store, path, lock, &size, NULL) != CLREC_OK)
        return false;
    return !size || (flock(*lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK);
}

typedef struct line_copier {
    clr_line_set *lines;
    json_t *names;
} line_copier;

static clrec_status copy_line(void *context, const clr_line *line, clrec_error *error)
{
    line_copier *copier = context;
    if (!json_object_get(copier->names, line->name))
        json_object_set_new(copier->names, line->name, json_true());
    return clr_line_set_add(copier->lines, line, error);
}

/* A journal keeps its name in every store, and holds each line that any copy of it had. */
static clrec_status join_journal(merger *merge, const char *path, clrec_error *error)
{
    int lock;
    bool growing = is_growing(merge->out, path, &lock), damaged = false;
    bool tidying = merge->in == merge->out;
    clr_line_set lines = {0};
    clrec_status status = clr_journal_read_file(merge->out, path, clr_line_set_add, &lines,
                                                &(clr_damage_sink){note_damage, &damaged}, error);
    clr_line_set_sort(&lines);
    size_t present = lines.count;
    if (status == CLREC_OK && !tidying)
        status = clr_journal_read_file(merge->in, path, copy_line,
                                       &(line_copier){&lines, merge->names}, merge->sink, error);
    clr_line_set_sort(&lines);
    bool has_new_lines = lines.count > present;
    if (status == CLREC_OK && growing && has_new_lines && present)
        status = clr_fail(error, CLREC_FAILED,
                          "a tuner is still writing %s/%s: merge again when it has ended",
                          clr_store_path(merge->out), path);
    else if (status == CLREC_OK && (has_new_lines || (!growing && !(tidying && damaged))))
        status = clr_line_set_write(&lines, merge->out, path, error);
    if (status == CLREC_OK)
        merge->counts->trials_added += lines.count - present;
    clr_line_set_clear(&lines);
    if (lock >= 0)
        close(lock);
    return status;
}

static clrec_status require_parts(merger *merge, const clr_record *record, clrec_error *error)
{
    for (size_t i = 0; i < record->binary_count; i++) {
        CLR_TRY(require(merge, clr_path_of_clbin(&record->binaries[i]).text, error));
        CLR_TRY(require(merge, clr_path_of_binary_info(&record->binaries[i]).text, error));
    }
    return require(merge, clr_path_of_document(&record->document).text, error);
}

/* A record that cannot be loaded must not displace one that can. */
static clrec_status collect_record(merger *merge, const char *path, clrec_error *error)
{
    clr_record record;
    CLR_TRY(clr_record_read(merge->in, path, &record, error));
    clrec_status status = require_parts(merge, &record, error);
    if (status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
        status = clr_fail(error, CLREC_DAMAGED,
                          "%s/%s was left out: its source or a binary is missing or damaged",
                          clr_store_label(merge->in), path);
    if (status != CLREC_OK) {
        clr_record_clear(&record);
        return status;
    }
    clr_record_list *incoming = &merge->incoming;
    incoming->items = clr_grow(incoming->items, incoming->count, sizeof record);
    incoming->items[incoming->count++] = record;
    return CLREC_OK;
}

/*
 * The first review tells which of the rivals may still serve. The second is for a record that has
 * come back from superseded/.
 */
static clrec_status join_name(merger *merge, clr_record *records, size_t count, clrec_error *error)
{
    char name[sizeof records->name];
    memcpy(name, records->name, sizeof name);
    json_object_del(merge->names, name);
    CLR_TRY(clr_review(merge->out, name,
                       &(clr_review_options){.incoming = records, .incoming_count = count}, error));
    const clr_selector_list *selectors = &merge->selectors;
    for (size_t i = 0; i < selectors->count; i++)
        if (clr_json_has_string(selectors->items[i].body, "name", name))
            CLR_TRY(clr_merge_selector(merge->out, &selectors->items[i],
                                       &(clr_record_list){.items = records, .count = count},
                                       error));
    bool has_range = false;
    for (size_t i = 0; i < count; i++) {
        clrec_error cause;
        bool wanted;
        has_range |= clr_record_range(&records[i]) != NULL;
        CLR_TRY(clr_merge_make_way(merge->out, &records[i], &wanted, error));
        if (!wanted)
            continue;
        CLR_TRY(clr_skip_damaged(clr_merge_record(merge->out, &records[i], merge->counts, &cause),
                                 &cause, merge->sink, error));
    }
    if (has_range)
        CLR_TRY(clr_merge_drop_orphans(merge->out, name, error));
    return clr_review(merge->out, name, NULL, error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const clr_record *)a)->name, ((const clr_record *)b)->name);
}

static clrec_status join_records(merger *merge, clrec_error *error)
{
    clr_record_list *incoming = &merge->incoming;
    if (incoming->count)
        qsort(incoming->items, incoming->count, sizeof *incoming->items, compare_names);
    for (size_t at = 0, count; at < incoming->count; at += count) {
        count = clr_record_list_run(incoming, at);
        clrec_error cause;
        CLR_TRY(clr_skip_damaged(join_name(merge, &incoming->items[at], count, &cause), &cause,
                                 merge->sink, error));
    }
    /* Trials that came without a record may still refute one of the output's. */
    for (const char *name = NULL; (name = clr_json_next_key(merge->names, name));)
        CLR_TRY(clr_review(merge->out, name, NULL, error));
    return CLREC_OK;
}

static clrec_status collect_selector(merger *merge, const char *path, clrec_error *error)
{
    clr_selector_list *list = &merge->selectors;
    clr_selector selector;
    CLR_TRY(clr_selector_read(merge->in, path, &selector, error));
    list->items = clr_grow(list->items, list->count, sizeof selector);
    list->items[list->count++] = selector;
    return CLREC_OK;
}

static clrec_status report_folder(merger *merge, const char *path, clrec_error *error)
{
    return clr_verify_file(merge->in, path, error);
}

static clrec_status merge_area(merger *merge, const char *area, clrec_error *error)
{
    static clrec_status (*const joiners[CLR_FILE_KIND_COUNT])(merger *, const char *,
                                                              clrec_error *) = {
        [CLR_FILE_FOLDER] = report_folder,         [CLR_FILE_BLOB] = copy_bytes,
        [CLR_FILE_DOCUMENT] = copy_document,       [CLR_FILE_CLBIN] = copy_bytes,
        [CLR_FILE_BINARY_INFO] = copy_binary_info, [CLR_FILE_JOURNAL] = join_journal,
        [CLR_FILE_SUPERSEDED] = collect_record,    [CLR_FILE_RECORD] = collect_record,
        [CLR_FILE_SELECTOR] = collect_selector,
    };
    clr_path_list files = {0};
    clrec_error cause;
    clrec_status status = clr_store_walk(merge->in, area, CLR_AREA_DEPTH, &files, &cause);
    status = clr_skip_damaged(status, &cause, merge->sink, error);
    for (size_t i = 0; status == CLREC_OK && i < files.count; i++) {
        clr_file_kind kind = clr_path_kind(files.paths[i]);
        if (joiners[kind])
            status = clr_skip_damaged(joiners[kind](merge, files.paths[i], &cause), &cause,
                                      merge->sink, error);
    }
    clr_path_list_clear(&files);
    return status;
}

clrec_status clr_merge(clr_store *out, clr_store *const *ins, size_t count,
                       const clr_damage_sink *sink, clr_merge_counts *counts, clrec_error *error)
{
    *counts = (clr_merge_counts){0};
    int lock; /* merges into one store take turns */
    CLR_TRY(clr_store_open_folder(out, clr_path_of_journals(NULL).text, true, &lock, error));
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    /* First drop the output's own torn lines, as merging it into another store would. */
    merger merge = {.out = out,
                    .in = out,
                    .sink = sink,
                    .counts = counts,
                    .intact = clr_must(json_object()),
                    .names = clr_must(json_object())};
    clrec_status status = merge_area(&merge, clr_path_of_journals(NULL).text, error);
    for (size_t i = 0; i < count; i++) {
        merge.in = ins[i];
        for (const char *const *area = clr_store_areas; *area && status == CLREC_OK; area++)
            status = merge_area(&merge, *area, error);
    }
    if (status == CLREC_OK)
        status = join_records(&merge, error);
    clr_record_list_clear(&merge.incoming);
    clr_selector_list_clear(&merge.selectors);
    json_decref(merge.names);
    json_decref(merge.intact);
    clr_store_unlock(lock);
    return status;
}
