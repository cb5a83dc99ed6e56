/*
 * The interface of a format of `clrecords export`, and the table of formats. A format exports
 * either trials, for analysis, or records, for a program to load.
 *
 * To add one, define a clr_export_format in a new file in this folder and list it in
 * CLR_EACH_EXPORT_FORMAT. A writer appends to a buffer, so a failed export leaves the output file
 * as it was.
 */
#ifndef CLR_MANAGE_EXPORT_WRITER_H
#define CLR_MANAGE_EXPORT_WRITER_H

#include "manage/export/select.h"

typedef struct clr_export {
    clr_store *store;
    clr_selection selection;
    const clr_record_list *records; /* those selected, at least one; NULL for a format of trials */
    const clr_damage_sink *sink;
    const size_t *damaged; /* how many damaged files `sink` has been told of */
    const char *out_path;  /* NULL for stdout, which only a format of trials can go to */
    const char *symbol;    /* --symbol, or NULL */
    bool with_test_data;   /* --test-data */
    void (*withdrawn)(const clr_record *); /* told of each record that is left out as not served */
} clr_export;

typedef struct clr_export_format {
    const char *name;
    bool of_trials; /* if false it exports records, and any damage makes the command refuse */
    /*
     * Appends what goes to `out_path`, whose folder exists; the command publishes it. A format with
     * a second file beside that one publishes the second itself.
     */
    clrec_status (*write)(const clr_export *request, clr_text *out, clrec_error *error);
} clr_export_format;

/* The table of formats. X(name) stands for clr_export_format_name, which has a file of its own. */
#define CLR_EACH_EXPORT_FORMAT(X) X(c) X(tvm) X(t4) X(csv) X(hints)

#define CLR_DECLARE_EXPORT_FORMAT(name) extern const clr_export_format clr_export_format_##name;
CLR_EACH_EXPORT_FORMAT(CLR_DECLARE_EXPORT_FORMAT)

#endif
