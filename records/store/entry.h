#ifndef CLR_RECORDS_STORE_ENTRY_H
#define CLR_RECORDS_STORE_ENTRY_H

#include "records/base/error.h"

typedef enum clr_entry_type { CLR_ENTRY_FILE, CLR_ENTRY_FOLDER, CLR_ENTRY_SPECIAL } clr_entry_type;

typedef clrec_status (*clr_entry_visitor)(void *context, const char *name, clr_entry_type type,
                                          clrec_error *error);

#endif
