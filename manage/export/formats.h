/*
 * The steps of `clrecords export`: find the format by its name, select the records, and render
 * them. An export of records is complete or does not happen, since a program that shipped without
 * one of its kernels would fail only on the customer's device. The table of formats is in writer.h.
 */
#ifndef CLR_MANAGE_EXPORT_FORMATS_H
#define CLR_MANAGE_EXPORT_FORMATS_H

#include "manage/export/writer.h"

/* CLREC_BAD_INPUT, naming the formats, if `name` is NULL or none of them. */
CLR_CHECKED clrec_status clr_export_format_find(const char *name, const clr_export_format **format,
                                                clrec_error *error);

/* "c|tvm|...", for the help and for messages. */
#define CLR_BAR_AND_NAME(name) "|" #name
#define CLR_EXPORT_FORMAT_NAMES (&CLR_EACH_EXPORT_FORMAT(CLR_BAR_AND_NAME)[1])

/*
 * For a format of records, fills `records` and points the request at them. Fails if there is none,
 * or if any file was damaged. For a format of trials it does nothing.
 */
CLR_CHECKED clrec_status clr_export_select(const clr_export_format *format, clr_export *request,
                                           clr_record_list *records, clrec_error *error);

/* Appends what goes to request->out_path, whose folder must exist. */
CLR_CHECKED clrec_status clr_export_render(const clr_export_format *format,
                                           const clr_export *request, clr_text *out,
                                           clrec_error *error);

#endif
