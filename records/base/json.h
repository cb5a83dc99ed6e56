/*
 * Small additions to Jansson, for any code that reads or builds JSON. The getters accept a NULL
 * object, and return `otherwise` (or false) for a member that is missing or has another type.
 */
#ifndef CLR_RECORDS_BASE_JSON_H
#define CLR_RECORDS_BASE_JSON_H

#include "records/base/text.h"

#include <jansson.h>
#include <stdint.h>

const char *clr_json_string(const json_t *object, const char *key, const char *otherwise);
int64_t clr_json_int(const json_t *object, const char *key, int64_t otherwise);
double clr_json_number(const json_t *object, const char *key, double otherwise);
bool clr_json_flag(const json_t *object, const char *key);
bool clr_json_has_string(const json_t *object, const char *key, const char *string);

/* A new string from bytes that need not be UTF-8, such as a build log. NULL gives JSON's null. */
json_t *clr_json_text(const char *bytes);

/* Appends an object of shape or parameter values as "m=64,n=32". */
void clr_json_assignments(clr_text *out, const json_t *object);

#endif
