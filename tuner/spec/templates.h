/* The specs that ship inside the programs. */
#ifndef CLR_TUNER_SPEC_TEMPLATES_H
#define CLR_TUNER_SPEC_TEMPLATES_H

#include "tuner/spec/spec.h"

/* A new array of their names. */
json_t *clr_template_names(void);

/* Appends the template that `name` may misspell, or else all of them. */
void clr_template_suggest(clr_text *out, const char *name);

/* `files`, unless NULL, is an object that gets the names of the template's files as keys. */
CLR_CHECKED clrec_status clr_template_load(const char *name, json_t *files, clr_spec *spec,
                                           clrec_error *error);

#endif
