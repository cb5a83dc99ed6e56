/* A store as one self-contained web page. */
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

/* Appends the page round that JSON. */
void clr_report_page(const clr_text *data, clr_text *page);

#endif
