/* The formats of `clrecords export`: one file each, and a row in formats.c. */
#ifndef CLR_MANAGE_EXPORT_FORMATS_H
#define CLR_MANAGE_EXPORT_FORMATS_H

#include "manage/export/writer.h"

/* CLREC_BAD_INPUT, naming the formats, if `name` is NULL or none of them. */
CLR_CHECKED clrec_status clr_export_format_find(const char *name, const clr_export_format **format,
                                                clrec_error *error);

#endif
