/*
 * Turns a store into one self-contained web page, for `clrecords report`. data.c gathers the
 * records and trials as JSON, and page.c embeds that with the files of page/, whose scripts draw
 * the charts.
 *
 * The page must need no network and no other file. Names, logs and driver strings are only ever
 * shown as text. The charts describe the variants that were tried, which after a guided search are
 * mostly good ones. A variant that was tried twice counts once, with its later result. The winner's
 * time is the record's, so it can differ a little from the fastest trial's.
 */
#ifndef CLR_MANAGE_REPORT_REPORT_H
#define CLR_MANAGE_REPORT_REPORT_H

#include "records/store/store.h"

typedef struct clr_report_counts {
    size_t records, trials;
} clr_report_counts;

/*
 * Appends what the page shows, as JSON. `name` (NULL for all) picks one operation. Damage is passed
 * over, and goes to `sink`. CLREC_NOT_FOUND if there is neither a record nor a trial.
 */
CLR_CHECKED clrec_status clr_report_data(clr_store *store, const char *name,
                                         const clr_damage_sink *sink, clr_text *data,
                                         clr_report_counts *counts, clrec_error *error);

/* Appends the HTML page, with that JSON embedded. */
void clr_report_page(const clr_text *data, clr_text *page);

#endif
