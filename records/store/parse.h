/*
 * A strict JSON parser that builds Jansson's values, for whatever the library reads. Jansson's own
 * parser is not safe inside other people's processes: when an allocation fails it reports bad
 * syntax, or drops characters from a token and reads past its end. A store must tell a lack of
 * memory from damage, since damaged files get replaced.
 */
#ifndef CLR_RECORDS_STORE_PARSE_H
#define CLR_RECORDS_STORE_PARSE_H

#include "records/base/error.h"

#include <jansson.h>

/*
 * CLREC_OK, CLREC_NO_MEMORY, or CLREC_DAMAGED for bad syntax, bad UTF-8, a NUL or a repeated key.
 * *end, unless NULL, gets the offset after the value or of the mistake; with NULL, only white space
 * may follow the value.
 */
CLR_CHECKED clrec_status clr_json_parse(const char *text, size_t size, json_t **value, size_t *end);

#endif
