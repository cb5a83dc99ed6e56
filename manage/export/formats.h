/* The formats of `clrecords export`: one file each, and a row in formats.c. */
#ifndef CLR_MANAGE_EXPORT_FORMATS_H
#define CLR_MANAGE_EXPORT_FORMATS_H

#include "manage/export/select.h"

typedef struct clr_export {
    clr_store *store;
    clr_selection selection;
    const clr_record_list *records; /* those selected, at least one; NULL for a format of trials */
    const clr_damage_sink *sink;
    const char *out_path; /* NULL for stdout, which only a format of trials can go to */
    const char *symbol;   /* --symbol, or NULL */
} clr_export;

typedef struct clr_export_format {
    const char *name;
    bool of_trials; /* rather than of records, which any damage makes the export refuse */
    /*
     * Appends what goes to `out_path`, whose folder exists; the command publishes it. A format with
     * a second file beside that one publishes the second itself.
     */
    clrec_status (*write)(const clr_export *request, clr_text *out, clrec_error *error);
} clr_export_format;

/* CLREC_BAD_INPUT, naming the formats, if `name` is NULL or none of them. */
CLR_CHECKED clrec_status clr_export_format_find(const char *name, const clr_export_format **format,
                                                clrec_error *error);

CLR_CHECKED clrec_status clr_export_c(const clr_export *request, clr_text *out, clrec_error *error);
CLR_CHECKED clrec_status clr_export_csv(const clr_export *request, clr_text *out,
                                        clrec_error *error);
CLR_CHECKED clrec_status clr_export_t4(const clr_export *request, clr_text *out,
                                       clrec_error *error);

/* Publishes its manifest beside `out_path`. */
CLR_CHECKED clrec_status clr_export_tvm(const clr_export *request, clr_text *out,
                                        clrec_error *error);

#endif
