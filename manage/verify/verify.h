/*
 * Checks that every file of a store is intact, and that each file which another names is there.
 * `clrecords verify` checks a whole store, and merge and prune check single files.
 *
 * It changes nothing, and is safe while a tuner writes to the store. Each problem comes with a
 * remedy, under the released key "mend".
 */
#ifndef CLR_MANAGE_VERIFY_VERIFY_H
#define CLR_MANAGE_VERIFY_VERIFY_H

#include "records/store/layout.h"

typedef struct clr_verify_report {
    size_t files[CLR_FILE_KIND_COUNT];
    size_t trials;
    size_t newer;     /* how many of the problems are files of a newer format */
    json_t *problems; /* [{"path", "problem", "mend"}]; the caller releases it, also on failure */
} clr_verify_report;

/* Problems in the store go into the report. Only a lack of memory is a failure. */
CLR_CHECKED clrec_status clr_verify(clr_store *store, clr_verify_report *report,
                                    clrec_error *error);

/* Checks one file by itself. A journal counts as intact unless it cannot be read. */
CLR_CHECKED clrec_status clr_verify_file(clr_store *store, const char *path, clrec_error *error);

#endif
