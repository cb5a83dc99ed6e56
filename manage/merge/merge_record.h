/*
 * Decides which record wins when merge.c brings in one for a name, model and shape that the output
 * already has.
 *
 * Times of two versions of an operation (op_key) do not compare, so each version keeps its own best
 * record. The version that was adopted last (op_since_ns) is current. The others are kept under
 * superseded/, since a later merge may show that one was adopted again. Dropping them would make
 * the result depend on the order. Within a version, a record that is not served loses to any other.
 */
#ifndef CLR_MANAGE_MERGE_MERGE_RECORD_H
#define CLR_MANAGE_MERGE_MERGE_RECORD_H

#include "records/store/record.h"

/* What the merge changed. */
typedef struct clr_merge_counts {
    size_t records_added, records_replaced, trials_added, binaries_added;
} clr_merge_counts;

/* Merges one record into `out`. It may be emptied, and the caller still clears it. */
CLR_CHECKED clrec_status clr_merge_record(clr_store *out, clr_record *record,
                                          clr_merge_counts *counts, clrec_error *error);

/* A total order on JSON values: numbers by size, arrays and objects member by member. */
int clr_json_compare(const json_t *a, const json_t *b);

#endif
