/*
 * Finds an export format by the name given to `clrecords export --format`. The table that it
 * searches, and the steps to add a format, are in writer.h.
 */
#ifndef CLR_MANAGE_EXPORT_FORMATS_H
#define CLR_MANAGE_EXPORT_FORMATS_H

#include "manage/export/writer.h"

/* CLREC_BAD_INPUT, naming the formats, if `name` is NULL or none of them. */
CLR_CHECKED clrec_status clr_export_format_find(const char *name, const clr_export_format **format,
                                                clrec_error *error);

#endif
