/*
 * Reads CSV row by row, as people and spreadsheets save it: any separator, quoted fields, #
 * comments, decimal commas and thousands separators. The tuner reads tables of recorded times with
 * it.
 *
 * Decode the file with clr_csv_decode first. The reader borrows that text, and a row's fields are
 * valid until the next row is read.
 */
#ifndef CLR_SUPPORT_TEXT_CSV_H
#define CLR_SUPPORT_TEXT_CSV_H

#include "records/base/text.h"

/* Set the first three members and zero the rest. */
typedef struct clr_csv {
    const char *at, *end;
    char separator;
    size_t lines_read;
    size_t line;          /* where the current row began, from 1 */
    clr_text bytes;       /* the row's fields, each ending with a NUL */
    size_t *starts;       /* of each field in `bytes` */
    size_t field_count;   /* fields in the row, without empty ones at its end */
    size_t written_count; /* fields in the row, with those empty ones */
} clr_csv;

/* Appends a file's bytes as UTF-8 (see decode.h), without byte-order marks or NULs. */
CLR_CHECKED clrec_status clr_csv_decode(const char *bytes, size_t size, clr_text *out,
                                        clrec_error *error);

/* Reads the next row that is not blank or a # comment. At the end, `field_count` is 0. */
CLR_CHECKED clrec_status clr_csv_next(clr_csv *csv, clrec_error *error);

/* A field of the current row, without quotes or surrounding spaces. Empty beyond the row's end. */
const char *clr_csv_field(const clr_csv *csv, size_t index);

/*
 * Parses "1.5", "1,5", "1,234.5", "1.234,5" or "1 234". With `decimal_comma` a single comma is the
 * decimal mark and a single point groups thousands if it can; without, the other way round.
 */
bool clr_csv_number(const char *field, bool decimal_comma, double *number);

/* Which mark the field shows to be the decimal one: '.', ',' or 0 if it cannot tell. */
char clr_csv_decimal_mark(const char *field);

void clr_csv_clear(clr_csv *csv);

#endif
