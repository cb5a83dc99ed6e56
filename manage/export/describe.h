/*
 * Formats records for `clrecords list` and `show`, as text and as JSON. Text is appended to a
 * buffer, which the command prints. The JSON is the record's own file plus paths and the first
 * step's work sizes. Its keys are released, and must stay.
 */
#ifndef CLR_MANAGE_EXPORT_DESCRIBE_H
#define CLR_MANAGE_EXPORT_DESCRIBE_H

#include "records/store/record.h"

/* Returns a new array with an object for each record. */
json_t *clr_describe_records_json(const clr_store *store, const clr_record_list *records);

/* Appends a table of text with a row for each record. */
void clr_describe_records_table(const clr_record_list *records, clr_text *out);

/* Appends "global 64 x 8, local 8 x 8" for one of a record's steps. */
void clr_describe_work_sizes(const json_t *step, clr_text *out);

/* Appends the full description of one record, as `clrecords show` prints it. */
void clr_describe_record(const clr_store *store, const clr_record *record, clr_text *out);

#endif
