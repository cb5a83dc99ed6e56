/*
 * The byte format of a bundle, a read-only archive of a store's files: a header, an index sorted by
 * path, the paths, and the files. files.c and walk.c read through it and bundle.c writes through
 * it; it knows nothing of what the files mean.
 *
 * The header and each index entry have their own checksum, and the files carry theirs, so a look-up
 * verifies only what it touches. Applications have shipped with these bytes: the format must not
 * change.
 */
#ifndef CLR_RECORDS_STORE_BUNDLE_INDEX_H
#define CLR_RECORDS_STORE_BUNDLE_INDEX_H

#include "records/base/text.h"
#include "records/store/entry.h"

typedef struct clr_bundle {
    const unsigned char *bytes;
    size_t size, count;
} clr_bundle;

typedef struct clr_bundle_file {
    const char *path;
    const void *bytes;
    size_t size;
} clr_bundle_file;

/* Checks the header only. The bytes are not copied, and must outlive *bundle. */
CLR_CHECKED clrec_status clr_bundle_open(const void *bytes, size_t size, clr_bundle *bundle,
                                         clrec_error *error);

/* Points *bytes into the bundle. CLREC_NOT_FOUND if it has no such file. */
CLR_CHECKED clrec_status clr_bundle_find(const clr_bundle *bundle, const char *path,
                                         const void **bytes, size_t *size, clrec_error *error);

/* Visits what lies directly in `folder`. */
CLR_CHECKED clrec_status clr_bundle_each(const clr_bundle *bundle, const char *folder,
                                         clr_entry_visitor visit, void *context,
                                         clrec_error *error);

/* Appends a whole bundle of these files, which must be sorted by path. Check out->failed. */
void clr_bundle_append(clr_text *out, const clr_bundle_file *files, size_t count);

#endif
