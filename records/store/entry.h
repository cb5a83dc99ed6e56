/*
 * The callback through which a store's folders are listed. It is the same for a folder on disk and
 * for one in a bundle. A status other than CLREC_OK from the visitor ends the listing and is
 * returned.
 */
#ifndef CLR_RECORDS_STORE_ENTRY_H
#define CLR_RECORDS_STORE_ENTRY_H

#include "records/base/error.h"

typedef enum clr_entry_type { CLR_ENTRY_FILE, CLR_ENTRY_FOLDER, CLR_ENTRY_SPECIAL } clr_entry_type;

typedef clrec_status (*clr_entry_visitor)(void *context, const char *name, clr_entry_type type,
                                          clrec_error *error);

#endif
