/* */
#ifndef CLR_MANAGE_MERGE_MERGE_RECORD_H
#define CLR_MANAGE_MERGE_MERGE_RECORD_H

#include "records/store/record.h"

/* What the merge changed. */
typedef struct clr_merge_counts {
    size_t records_added, records_replaced, trials_added, binaries_added;
} clr_merge_counts;

/* Joins the record to those of its name, model and shape in `out`. It may be emptied. */
CLR_CHECKED clrec_status clr_merge_record(clr_store *out, clr_record *record,
                                          clr_merge_counts *counts, clrec_error *error);

/* A total order on JSON values: numbers by size, arrays and objects member by member. */
int clr_json_compare(const json_t *a, const json_t *b);

#endif
