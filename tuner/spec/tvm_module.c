#include "tuner/spec/tvm_module.h"

#include "records/base/file.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define DELIMITER "// Function: "

enum { MAX_MODULE_BYTES = 1 << 30 };

static clrec_status make_spec(const char *name, const char *source, size_t source_bytes,
                              const clr_digest *module, clr_spec *spec, clrec_error *error)
{
    json_t *document = json_pack("{si ss ss s{ss%} ss s[i] s[]}", "format", 1, "name", name,
                                 "description", module->hex, "source", "text", source, source_bytes,
                                 "kernel", name, "global", 1, "args");
    if (!document)
        return clr_fail(error, CLREC_BAD_INPUT, "the text is not UTF-8");
    *spec = (clr_spec){0};
    clrec_status status = clr_op_parse(document, &spec->op, error);
    json_decref(document);
    if (status == CLREC_OK)
        spec->not_runnable = clr_must(strdup("TVM's source does not state its work sizes; take "
                                             "them from a run with 'cltuner capture'"));
    return status;
}

/* As in TVM, the delimiter counts anywhere in a line, and the first of two equal names wins. */
static clrec_status split(const clr_text *text, clr_spec **specs, size_t *count, clrec_error *error)
{
    const char *source = clr_text_string(text);
    const char *mark = strstr(source, DELIMITER);
    if (strlen(source) != text->size)
        return clr_fail(error, CLREC_BAD_INPUT, "it holds a NUL byte, so it is not source text");
    if (!mark)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "it has no '" DELIMITER "NAME' line, so it is not source that TVM "
                        "generated; for any other kernel, write a spec ('cltuner init')");
    clr_digest module = clr_digest_of(source, text->size);
    json_t *seen = clr_must(json_object());
    clrec_status status = CLREC_OK;
    while (mark && status == CLREC_OK) {
        const char *start = mark + strlen(DELIMITER);
        size_t line = strcspn(start, "\n");
        const char *piece = start + line + (start[line] == '\n');
        mark = strstr(piece, DELIMITER);
        /* A carriage return comes from an editor, and is no part of the name. */
        char *name = clr_must(strndup(start, line - (line && start[line - 1] == '\r')));
        if (!json_object_get(seen, name)) {
            json_object_set_new(seen, name, json_null());
            *specs = clr_grow(*specs, *count, sizeof **specs);
            status = make_spec(name, piece, mark ? (size_t)(mark - piece) : strlen(piece), &module,
                               &(*specs)[*count], error);
            *count += status == CLREC_OK;
        }
        if (status != CLREC_OK)
            clr_error_prefix(error, "function '%.80s'", name);
        free(name);
    }
    json_decref(seen);
    return status;
}

clrec_status clr_tvm_module_load(const char *path, clr_spec **specs, size_t *count,
                                 clrec_error *error)
{
    *specs = NULL;
    *count = 0;
    clr_text text = {0};
    clrec_status status = clr_file_read(path, MAX_MODULE_BYTES, &text, error);
    if (status == CLREC_NOT_FOUND)
        status = clr_fail(error, CLREC_BAD_INPUT, "%s does not exist", path);
    if (status == CLREC_OK && (status = split(&text, specs, count, error)) != CLREC_OK)
        clr_error_prefix(error, "%s", path);
    clr_text_free(&text);
    if (status == CLREC_OK)
        return CLREC_OK;
    while (*count)
        clr_spec_clear(&(*specs)[--*count]);
    free(*specs);
    *specs = NULL;
    return status;
}
