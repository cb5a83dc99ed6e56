/* Checking every file of a store, and that everything named is there. Changes nothing. */
#ifndef CLR_MANAGE_VERIFY_VERIFY_H
#define CLR_MANAGE_VERIFY_VERIFY_H

#include "records/store/layout.h"

typedef struct clr_verify_report {
    size_t files[CLR_FILE_KIND_COUNT];
    size_t trials;
    size_t newer;     /* how many of the problems are files of a newer format */
    json_t *problems; /* [{"path", "problem", "mend"}]; the caller releases it, also on failure */
} clr_verify_report;

CLR_CHECKED clrec_status clr_verify(clr_store *store, clr_verify_report *report,
                                    clrec_error *error);

/* Checks one file by itself. A journal counts as intact unless it cannot be read. */
CLR_CHECKED clrec_status clr_verify_file(clr_store *store, const char *path, clrec_error *error);

#endif
