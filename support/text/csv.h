/* CSV as people and spreadsheets save it. */
#ifndef CLR_SUPPORT_TEXT_CSV_H
#define CLR_SUPPORT_TEXT_CSV_H

#include "records/base/text.h"

/* Set the first three members and zero the rest. */
typedef struct clr_csv {
    const char *at, *end;
    char separator;
    size_t lines_read;
    size_t line; /* where the current row began, from 1 */
    clr_text bytes;
    size_t *starts;
    size_t field_count;   /* up to the last one that is not empty */
    size_t written_count; /* with those that are */
} clr_csv;

/* Appends the bytes as UTF-8 without a byte order mark. They may be UTF-16 or Latin-1 too. */
void clr_csv_decode(const char *bytes, size_t size, clr_text *out);

/* Reads the next row that is not blank or a # comment. At the end, `field_count` is 0. */
CLR_CHECKED clrec_status clr_csv_next(clr_csv *csv, clrec_error *error);

/* Without quotes and the spaces round it. Empty beyond the row's end. */
const char *clr_csv_field(const clr_csv *csv, size_t index);

/*
 * "1.5", "1,5", "1,234.5", "1.234,5" or "1 234". With `decimal_comma` a single comma is the decimal
 * mark and a single point groups thousands if it can; without, the other way round.
 */
bool clr_csv_number(const char *field, bool decimal_comma, double *number);

/* Which mark the field shows to be the decimal one: '.', ',' or 0 if it cannot tell. */
char clr_csv_decimal_mark(const char *field);

void clr_csv_clear(clr_csv *csv);

#endif
