/* A record as `clrecords list` and `show` report it. */
#ifndef CLR_MANAGE_EXPORT_DESCRIBE_H
#define CLR_MANAGE_EXPORT_DESCRIBE_H

#include "records/store/record.h"

/* A new array with an object for each. */
json_t *clr_describe_records_json(const clr_store *store, const clr_record_list *records);

/* Appends a table with a row for each. */
void clr_describe_records_table(const clr_record_list *records, clr_text *out);

/* Appends "global 64 x 8, local 8 x 8" for one of a record's steps. */
void clr_describe_work_sizes(const json_t *step, clr_text *out);

/* Appends several lines. */
void clr_describe_record(const clr_store *store, const clr_record *record, clr_text *out);

#endif
