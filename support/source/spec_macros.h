/*
 * The macros that a spec defines for its sources, through `params`, `defines` and -D options. A
 * computed include may use them, so includes.c needs their possible values, and gather_sources.c
 * must make the spec define their tags (see macro_expansion.h). Options must already be split into
 * an array of words.
 */
#ifndef CLR_SUPPORT_SOURCE_SPEC_MACROS_H
#define CLR_SUPPORT_SOURCE_SPEC_MACROS_H

#include "records/op/json_node.h"

/* Adds each definition that the spec can make to `macros`. False if memory ran out. */
CLR_CHECKED bool clr_spec_macros_list(const json_t *spec, json_t *macros);

/* Whether a -D option defines the first `length` bytes of `name`. False if memory ran out. */
bool clr_spec_options_define(const json_t *spec, const char *name, size_t length);

/* Adds to the spec the defines and options that set the tags of the names in `tagged`. */
CLR_CHECKED clrec_status clr_spec_macros_tag(const clr_json_node *spec, const json_t *tagged,
                                             clrec_error *error);

#endif
