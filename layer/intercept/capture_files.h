/*
 * Writes the files of a capture, for spec_writer.c. Data files are named by a hash of their
 * content, so equal ones are stored once. All processes of a capture together must stay under
 * --max-bytes, so the bytes are reserved in the shared capture state before they are written.
 */
#ifndef CLR_LAYER_INTERCEPT_CAPTURE_FILES_H
#define CLR_LAYER_INTERCEPT_CAPTURE_FILES_H

#include "records/base/hash.h"
#include "records/op/type.h"

typedef struct clr_pending_file {
    char path[64]; /* from the capture's folder */
    char header[128];
    size_t header_bytes;
    const void *bytes;
    size_t size;
} clr_pending_file;

/* An .npy file of the type's scalars, or raw bytes without a type. It does not copy the bytes. */
clr_pending_file clr_data_file(const clr_type *type, const void *bytes, size_t size);

/* Writes the files that do not exist yet: all of them, or none if that would pass the cap. */
CLR_CHECKED clrec_status clr_data_files_write(const clr_pending_file *files, size_t count,
                                              clrec_error *error);

/* Publishes a text under a path that starts at the capture's folder. */
CLR_CHECKED clrec_status clr_capture_publish(const char *path, const char *text, size_t size,
                                             clrec_error *error);

#endif
