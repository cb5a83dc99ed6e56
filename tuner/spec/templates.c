#include "tuner/spec/templates.h"

#include "records/op/json_node.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"

#include <stdlib.h>
#include <string.h>

const clr_embedded_file *clr_template_file(const char *name, const char *extension)
{
    size_t length = strlen(name);
    for (const clr_embedded_file *file = clr_template_files; file->name; file++)
        if (strncmp(file->name, name, length) == 0 && strcmp(file->name + length, extension) == 0)
            return file;
    return NULL;
}

json_t *clr_template_names(void)
{
    json_t *names = clr_must(json_array());
    for (const clr_embedded_file *file = clr_template_files; file->name; file++) {
        const char *extension = strrchr(file->name, '.');
        if (extension && strcmp(extension, ".json") == 0)
            json_array_append_new(names,
                                  json_stringn(file->name, (size_t)(extension - file->name)));
    }
    return names;
}

void clr_template_suggest(clr_text *out, const char *name)
{
    json_t *list = clr_template_names();
    size_t count = json_array_size(list);
    const char **names = clr_alloc(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = json_string_value(json_array_get(list, i));
    clr_suggest(out, name, names, count, "the templates are");
    free(names);
    json_decref(list);
}

clrec_status clr_template_load(const char *name, json_t *files, clr_spec *spec, clrec_error *error)
{
    const clr_embedded_file *file = clr_template_file(name, ".json");
    clr_source_root source_root = {.embedded = clr_template_files, .files_read = files};
    clr_text text = {0};
    clrec_status status;
    *spec = (clr_spec){0};
    if (file) {
        status = clr_source_root_read(&source_root, file->name, CLR_MAX_JSON_BYTES, &text, error);
        if (status == CLREC_OK)
            status = clr_spec_read(&source_root, file->name, &text, spec, error);
    } else {
        clr_template_suggest(&text, name);
        status = clr_fail(error, CLREC_BAD_INPUT, "no template is called \"%s\"%s", name,
                          clr_text_string(&text));
    }
    clr_text_free(&text);
    return status;
}
