#include "manage/journal/reader.h"

#include "manage/journal/journal.h"
#include "records/store/content.h"
#include "records/store/parse.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FALSE_STARTS = 16 };

typedef struct reader {
    clr_store *store;
    const char *path;
    clr_line_visitor visit;
    void *context;
    const clr_damage_sink *sink;
    bool only_failures;
    size_t line_number;
    bool skipping; /* the rest of a line that is too long */
    clr_line_parser parser;
    char buffer[CLR_MAX_LINE_BYTES];
} reader;

static void report(const reader *in, const char *why)
{
    clrec_error damage;
    clr_error_set(&damage, CLREC_DAMAGED, "%s/%s is damaged: line %zu %s",
                  clr_store_label(in->store), in->path, in->line_number, why);
    if (in->sink)
        in->sink->report(in->sink->context, &damage);
}

/* Visits the whole trials inside a bad line: a damaged newline joins two good ones. */
static clrec_status salvage(reader *in, const char *at, const char *end, bool *any,
                            clrec_error *error)
{
    for (int false_starts = 0; false_starts < MAX_FALSE_STARTS;) {
        at = memmem(at, (size_t)(end - at), CLR_LINE_START, strlen(CLR_LINE_START));
        if (!at)
            break;
        json_t *value;
        size_t size;
        clrec_status parsed = clr_json_parse(at, (size_t)(end - at), &value, &size);
        json_decref(value);
        clr_line line;
        if (parsed == CLREC_OK && clr_line_parse(&in->parser, at, size, &line) == CLREC_OK) {
            *any = true;
            CLR_TRY(in->visit(in->context, &line, error));
            at += size;
        } else {
            at++;
            false_starts++;
        }
    }
    return CLREC_OK;
}

/* Tells without parsing. A line that damage has joined to the next has two outcomes. */
static bool is_one_pass(const char *text, size_t size)
{
    static const char outcome[] = "\"outcome\":\"", ok[] = "ok\"";
    const char *end = text + size, *at = memmem(text, size, outcome, strlen(outcome));
    at = at ? at + strlen(outcome) : end;
    size_t left = (size_t)(end - at);
    return left >= strlen(ok) && memcmp(at, ok, strlen(ok)) == 0 &&
           !memmem(at, left, outcome, strlen(outcome));
}

static clrec_status take_line(reader *in, const char *text, size_t size, bool ended,
                              clrec_error *error)
{
    in->line_number++;
    if (in->skipping) {
        in->skipping = false;
        if (ended)
            report(in, "is too long");
        return CLREC_OK;
    }
    if (size && text[size - 1] == '\r')
        size--;
    if (!size || (in->only_failures && is_one_pass(text, size)))
        return CLREC_OK;
    clr_line line;
    clrec_status status = clr_line_parse(&in->parser, text, size, &line);
    if (status == CLREC_OK)
        return in->visit(in->context, &line, error);
    if (status == CLREC_NEWER_FORMAT)
        return clr_fail_newer(error, in->store, in->path, line.format);
    bool salvaged = false;
    CLR_TRY(salvage(in, text, text + size, &salvaged, error));
    if (ended || salvaged)
        report(in, salvaged ? "has stray bytes beside a trial" : "fails its checksum");
    return CLREC_OK;
}

static clrec_status take_lines(reader *in, int fd, clrec_error *error)
{
    for (size_t held = 0;;) {
        ssize_t got = read(fd, in->buffer + held, sizeof in->buffer - held);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return clr_fail_errno(error, "cannot read %s/%s", clr_store_label(in->store), in->path);
        if (got == 0)
            return take_line(in, in->buffer, held, false, error);
        const char *at = in->buffer, *end = in->buffer + held + got;
        for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1)
            CLR_TRY(take_line(in, at, (size_t)(stop - at), true, error));
        held = (size_t)(end - at);
        if (held == sizeof in->buffer) {
            in->skipping = true;
            held = 0;
        }
        memmove(in->buffer, at, held);
    }
}

static clrec_status read_file(clr_store *store, const char *path, bool only_failures,
                              clr_line_visitor visit, void *context, const clr_damage_sink *sink,
                              clrec_error *error)
{
    int fd;
    uint64_t size;
    clrec_error cause;
    clrec_status status = clr_store_open_file(store, path, &fd, &size, &cause);
    if (status != CLREC_OK)
        return clr_skip_damaged(status, &cause, sink, error);
    reader *in = clr_alloc(1, sizeof *in);
    in->store = store;
    in->path = path;
    in->visit = visit;
    in->context = context;
    in->sink = sink;
    in->only_failures = only_failures;
    status = take_lines(in, fd, error);
    clr_line_parser_clear(&in->parser);
    free(in);
    close(fd);
    return status;
}

clrec_status clr_journal_read_file(clr_store *store, const char *path, clr_line_visitor visit,
                                   void *context, const clr_damage_sink *sink, clrec_error *error)
{
    return read_file(store, path, false, visit, context, sink, error);
}

typedef struct trial_filter {
    const char *name;
    bool only_failures;
    clr_trial_visitor visit;
    void *context;
} trial_filter;

static clrec_status visit_trial(void *context, const clr_line *line, clrec_error *error)
{
    const trial_filter *filter = context;
    if (filter->name && strcmp(filter->name, line->name) != 0)
        return CLREC_OK;
    return filter->visit(filter->context, line->name, &line->trial, error);
}

static clrec_status read_trials(clr_store *store, trial_filter filter, const clr_damage_sink *sink,
                                clrec_error *error)
{
    const char *name = filter.name;
    clr_path_list files = {0};
    clrec_error cause;
    clrec_status status =
        clr_store_walk(store, clr_path_of_journals(name).text, name ? 1 : 2, &files, &cause);
    status = clr_skip_damaged(status, &cause, sink, error);
    for (size_t i = 0; status == CLREC_OK && i < files.count; i++) {
        const char *path = files.paths[i];
        clr_file_kind kind = clr_path_kind(path);
        if (kind == CLR_FILE_JOURNAL)
            status =
                read_file(store, path, filter.only_failures, visit_trial, &filter, sink, error);
        else if (kind == CLR_FILE_FOLDER)
            status = clr_skip_damaged(
                clr_fail_wrong_type(store, path, "it is not a plain folder", &cause), &cause, sink,
                error);
    }
    clr_path_list_clear(&files);
    return status;
}

clrec_status clr_journal_read(clr_store *store, const char *name, clr_trial_visitor visit,
                              void *context, const clr_damage_sink *sink, clrec_error *error)
{
    return read_trials(store, (trial_filter){name, false, visit, context}, sink, error);
}

clrec_status clr_journal_read_failures(clr_store *store, const char *name, clr_trial_visitor visit,
                                       void *context, clrec_error *error)
{
    return read_trials(store, (trial_filter){name, true, visit, context}, NULL, error);
}
