/*
 * Reads and writes whole files outside a store (records/store/files.h is for those inside). Every
 * read has a size limit. A file is published by renaming, so a reader sees the old content or the
 * new, never a part.
 */
#ifndef CLR_RECORDS_BASE_FILE_H
#define CLR_RECORDS_BASE_FILE_H

#include "records/base/text.h"

/* Appends the file to `out`. CLREC_NOT_FOUND if it is missing, CLREC_BAD_INPUT past the limit. */
CLR_CHECKED clrec_status clr_file_read(const char *path, size_t limit_bytes, clr_text *out,
                                       clrec_error *error);

/* Writes a temporary file beside `path`, syncs it and renames it. The folder must exist. */
CLR_CHECKED clrec_status clr_file_publish(const char *path, const void *bytes, size_t size,
                                          clrec_error *error);

/* Makes the folder and its missing parents. */
CLR_CHECKED clrec_status clr_folder_make(const char *path, clrec_error *error);

/* Writes everything, through interruptions. False with errno set. */
CLR_CHECKED bool clr_write_all(int fd, const void *bytes, size_t size);

#endif
