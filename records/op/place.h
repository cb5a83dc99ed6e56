/*
 * A JSON value together with its path in the document, so that an error can begin with
 * "args[2].size: ". Every reader of specs and documents walks the JSON with these nodes. A node
 * borrows its value and its parent, and is usually a local variable.
 */
#ifndef CLR_RECORDS_OP_PLACE_H
#define CLR_RECORDS_OP_PLACE_H

#include "records/base/text.h"

#include <jansson.h>

typedef struct clr_place {
    json_t *json;                   /* NULL if it is absent */
    const struct clr_place *parent; /* NULL for the whole document; must outlive this */
    const char *key;                /* NULL for an item of a list */
    size_t index;
} clr_place;

/* A member that is null counts as absent. */
clr_place clr_place_member(const clr_place *object, const char *key);
clr_place clr_place_item(const clr_place *list, size_t index);

void clr_place_print(clr_text *out, const clr_place *node);

/* Puts the path before the error's message. */
void clr_place_prefix(const clr_place *node, clrec_error *error);

#define clr_place_fail(node, error, ...)                                                \
    (clr_error_set(error, CLREC_BAD_INPUT, __VA_ARGS__), clr_place_prefix(node, error), \
     clr_failure(CLREC_BAD_INPUT))

/* Says that `wanted`, such as "a list", is missing or is something else. */
void clr_place_set_wanted(const clr_place *node, const char *wanted, clrec_error *error);
#define clr_place_wants(node, wanted, error) \
    (clr_place_set_wanted(node, wanted, error), clr_failure(CLREC_BAD_INPUT))

/* Requires an object with no keys but these, which end with NULL. `what` is like "a step". */
CLR_CHECKED clrec_status clr_place_keys(const clr_place *node, const char *what,
                                        const char *const *keys, clrec_error *error);

/* Requires a list, or an object, of at most `max_count` entries. An absent one has none. */
CLR_CHECKED clrec_status clr_place_list(const clr_place *node, size_t max_count, size_t *count,
                                        clrec_error *error);
CLR_CHECKED clrec_status clr_place_object(const clr_place *node, size_t max_count, size_t *count,
                                          clrec_error *error);

/* A row of a table that maps the strings allowed for a key to constants. */
typedef struct clr_word {
    const char *name; /* NULL ends a table, of at most 32 */
    unsigned value;
} clr_word;

/* Looks the node's string up in the table. If the node is absent, *value stays as it is. */
CLR_CHECKED clrec_status clr_place_word(const clr_place *node, const clr_word *words,
                                        unsigned *value, clrec_error *error);

/* The first name of a value, or NULL. */
const char *clr_word_name(const clr_word *words, unsigned value);

/* Appends `; did you mean "x"?`, or else `; <listing> a, b, c` if there are any. */
void clr_suggest(clr_text *out, const char *word, const char *const *known, size_t count,
                 const char *listing);

#endif
