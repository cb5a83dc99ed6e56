#include "manage/export/formats.h"

#include <string.h>

#define ADDRESS_OF(name) &clr_export_format_##name,
static const clr_export_format *const formats[] = {CLR_EACH_EXPORT_FORMAT(ADDRESS_OF)};

clrec_status clr_export_format_find(const char *name, const clr_export_format **format,
                                    clrec_error *error)
{
    for (size_t i = 0; name && i < CLR_COUNT(formats); i++) {
        if (strcmp(name, formats[i]->name) == 0) {
            *format = formats[i];
            return CLREC_OK;
        }
    }
    if (!name)
        return clr_fail(error, CLREC_BAD_INPUT, "give --format %s", CLR_EXPORT_FORMAT_NAMES);
    return clr_fail(error, CLREC_BAD_INPUT, "--format takes %s, not '%s'", CLR_EXPORT_FORMAT_NAMES,
                    name);
}

clrec_status clr_export_select(const clr_export_format *format, clr_export *request,
                               clr_record_list *records, clrec_error *error)
{
    if (format->of_trials)
        return CLREC_OK;
    CLR_TRY(clr_select_served(request->store, &request->selection, request->sink,
                              request->withdrawn, records, error));
    if (*request->damaged)
        return clr_fail(error, CLREC_DAMAGED,
                        "nothing was exported: `clrecords verify` says how to mend the store");
    if (!records->count)
        return clr_fail_unselected(request->store, &request->selection, "record", error);
    request->records = records;
    return CLREC_OK;
}

clrec_status clr_export_render(const clr_export_format *format, const clr_export *request,
                               clr_text *out, clrec_error *error)
{
    clrec_status status = format->write(request, out, error);
    if (status == CLREC_NOT_FOUND && *request->damaged)
        return clr_fail(error, CLREC_DAMAGED,
                        "no intact trial: `clrecords verify` says how to mend the store");
    return status == CLREC_OK && out->failed ? clr_fail_memory(error) : status;
}
