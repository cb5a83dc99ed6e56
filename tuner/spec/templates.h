/*
 * The templates: the specs and kernels under templates/, which are compiled into the programs so
 * that `cltuner tune gemm` needs no files. The spec loader, `cltuner templates` and `cltuner init`
 * call this. A template is read by the same code as a user's spec, and its name and arguments are
 * promised to users.
 */
#ifndef CLR_TUNER_SPEC_TEMPLATES_H
#define CLR_TUNER_SPEC_TEMPLATES_H

#include "tuner/spec/spec.h"

/* Every file under templates/, by name without its folder. The build generates the table. */
extern const clr_embedded_file clr_template_files[];

/* Those of them that any kernel may include, as <clprobe/NAME>. */
extern const clr_embedded_file clr_shipped_headers[];

/* The same root, in which a kernel also finds those headers. */
static inline clr_source_root clr_with_shipped_headers(clr_source_root root)
{
    root.shipped = clr_shipped_headers;
    return root;
}

/* The file called `name` followed by `extension`, or NULL. */
const clr_embedded_file *clr_template_file(const char *name, const char *extension);

/* A new array of the templates' names. */
json_t *clr_template_names(void);

/* Appends a hint for an error: the template that `name` may misspell, or else all of them. */
void clr_template_suggest(clr_text *out, const char *name);

/* `files`, unless NULL, is an object that gets the names of the template's files as keys. */
CLR_CHECKED clrec_status clr_template_load(const char *name, json_t *files, clr_spec *spec,
                                           clrec_error *error);

#endif
