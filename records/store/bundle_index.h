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
