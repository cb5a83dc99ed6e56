/*
 * Builds operations for tests from a small valid document and a few changes to it. The JSON is
 * written with ` in place of ", so that it needs no escapes in C.
 */
#ifndef CLR_TESTS_UNIT_RECORDS_OP_DOCUMENTS_H
#define CLR_TESTS_UNIT_RECORDS_OP_DOCUMENTS_H

#include "records/op/launch.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static inline json_t *parse_json(const char *text)
{
    char *copy = strdup(text);
    cr_assert(copy);
    for (char *at = copy; (at = strchr(at, '`')) != NULL;)
        *at = '"';
    json_error_t error;
    json_t *json = json_loads(copy, 0, &error);
    free(copy);
    cr_assert(json, "%s: %s", text, error.text);
    return json;
}

/* A small valid document, with its keys replaced by those of `changes`. */
static inline clrec_status try_op(const char *changes, clr_op **op, clrec_error *error)
{
    json_t *document =
        parse_json("{`source`: {`text`: `A`}, `kernel`: `k`, `shape`: {`n`: 64}, `global`: [`n`],"
                   " `params`: {`A`: [2, 1], `WX`: [4, 8]},"
                   " `args`: [{`name`: `x`, `type`: `float`, `size`: `n`, `access`: `out`}]}");
    json_object_update_new(document, parse_json(changes));
    clrec_status status = clr_op_parse(document, op, error);
    json_decref(document);
    return status;
}

static inline clr_op *make_op(const char *changes)
{
    clr_op *op;
    clrec_error error;
    cr_assert_eq(try_op(changes, &op, &error), CLREC_OK, "%s: %s", changes, error.message);
    return op;
}

#endif
