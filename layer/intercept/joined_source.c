#include "layer/intercept/joined_source.h"

#include "records/base/json.h"

#include <string.h>

static const char *member(const json_t *units, size_t index, const char *key)
{
    return clr_json_string(json_array_get(units, index), key, "");
}

/* Appends a unit with its -D options as directives, and its other options to `rest`. */
static void add_with_macros(const char *unit, const char *options, clr_text *source, clr_text *rest)
{
    clr_text undefs = {0};
    for (const char *at = options; *(at += strspn(at, " "));) {
        bool defines = strncmp(at, "-D", 2) == 0;
        at += defines ? 2 + strspn(at + 2, " ") : 0;
        int length = (int)strcspn(at, " "), name = (int)strcspn(at, "= ");
        if (!defines)
            clr_text_printf(rest, "%.*s ", length, at);
        else if (name == length)
            clr_text_printf(source, "#define %.*s 1\n", name, at);
        else
            clr_text_printf(source, "#define %.*s %.*s\n", name, at, length - name - 1,
                            at + name + 1);
        if (defines)
            clr_text_printf(&undefs, "#undef %.*s\n", (int)strcspn(at, "(= "), at);
        at += length;
    }
    clr_text_printf(source, "%s\n%s", unit, clr_text_string(&undefs));
    source->failed |= undefs.failed;
    clr_text_free(&undefs);
}

/* Units whose options differ can still be joined if only their macros do. */
static clrec_status join_unlike(const json_t *units, clr_text *source, clr_text *options,
                                clrec_error *error)
{
    for (size_t i = 0; i < json_array_size(units); i++) {
        const char *own = member(units, i, "options");
        clr_text rest = {0};
        add_with_macros(member(units, i, "source"), own, source, i ? &rest : options);
        bool agrees = !i || strcmp(clr_text_string(&rest), clr_text_string(options)) == 0;
        source->failed |= rest.failed;
        clr_text_free(&rest);
        if (!agrees || strpbrk(own, "\"'\\"))
            return clr_fail(error, CLREC_BAD_INPUT,
                            "it is linked from units whose options differ in more than plain -D");
    }
    return CLREC_OK;
}

clrec_status clr_joined_source_make(const json_t *units, const char *link_options,
                                    clr_resolved_source *resolved, clrec_error *error)
{
    bool alike = true;
    for (size_t i = 1; i < json_array_size(units); i++)
        alike &= strcmp(member(units, i, "options"), member(units, 0, "options")) == 0;
    clr_text source = {0}, options = {0};
    for (size_t i = 0; alike && i < json_array_size(units); i++)
        clr_text_printf(&source, "%s%s", i ? "\n#line 1\n" : "", member(units, i, "source"));
    if (alike)
        clr_text_add(&options, member(units, 0, "options"));
    clrec_status status = alike ? CLREC_OK : join_unlike(units, &source, &options, error);
    clr_text_printf(&options, " %s", link_options);
    if (status == CLREC_OK && (source.failed || options.failed))
        status = clr_fail_memory(error);
    if (status == CLREC_OK)
        status = clr_resolved_source_make(clr_text_string(&source), clr_text_string(&options), NULL,
                                          resolved, error);
    clr_text_free(&source);
    clr_text_free(&options);
    return status;
}
