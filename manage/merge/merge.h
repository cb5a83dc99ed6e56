/* Joining stores. The result does not depend on the order or on how often one was merged. */
#ifndef CLR_MANAGE_MERGE_MERGE_H
#define CLR_MANAGE_MERGE_MERGE_H

#include "records/store/record.h"

/* What the merge changed. */
typedef struct clr_merge_counts {
    size_t records_added, records_replaced, trials_added, binaries_added;
} clr_merge_counts;

/* Damage goes to `sink` and is not copied. `out` is a sound store at every moment. */
CLR_CHECKED clrec_status clr_merge(clr_store *out, clr_store *const *ins, size_t count,
                                   const clr_damage_sink *sink, clr_merge_counts *counts,
                                   clrec_error *error);

/* Joins the record to those of its name, model and shape in `out`. It may be emptied. */
CLR_CHECKED clrec_status clr_merge_record(clr_store *out, clr_record *record,
                                          clr_merge_counts *counts, clrec_error *error);

/* A total order on JSON values: numbers by size, arrays and objects member by member. */
int clr_json_compare(const json_t *a, const json_t *b);

#endif
