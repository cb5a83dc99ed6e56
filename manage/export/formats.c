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
    clr_text names = {0};
    for (size_t i = 0; i < CLR_COUNT(formats); i++)
        clr_text_printf(&names, "%s%s", i ? "|" : "", formats[i]->name);
    if (name)
        clr_error_set(error, CLREC_BAD_INPUT, "--format takes %s, not '%s'",
                      clr_text_string(&names), name);
    else
        clr_error_set(error, CLREC_BAD_INPUT, "give --format %s", clr_text_string(&names));
    clr_text_free(&names);
    return CLREC_BAD_INPUT;
}
