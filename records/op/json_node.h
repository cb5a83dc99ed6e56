/*
 * A JSON value together with its path in the document, so that an error can begin with
 * "args[2].size: ". Every reader of specs and documents walks the JSON with these nodes. A node
 * borrows its value and its parent, and is usually a local variable.
 */
#ifndef CLR_RECORDS_OP_JSON_NODE_H
#define CLR_RECORDS_OP_JSON_NODE_H

#include "records/base/text.h"

#include <jansson.h>

typedef struct clr_json_node {
    json_t *json;                       /* NULL if it is absent */
    const struct clr_json_node *parent; /* NULL for the whole document; must outlive this */
    const char *key;                    /* NULL for an item of a list */
    size_t index;
} clr_json_node;

/* A member that is null counts as absent. */
clr_json_node clr_json_node_member(const clr_json_node *object, const char *key);
clr_json_node clr_json_node_item(const clr_json_node *list, size_t index);

void clr_json_node_print_path(clr_text *out, const clr_json_node *node);

/* Puts the path before the error's message. */
void clr_json_node_prefix_error(const clr_json_node *node, clrec_error *error);

#define clr_json_node_fail(node, error, ...)                                                      \
    (clr_error_set(error, CLREC_BAD_INPUT, __VA_ARGS__), clr_json_node_prefix_error(node, error), \
     clr_failure(CLREC_BAD_INPUT))

/* Says that `wanted`, such as "a list", is missing or is something else. */
void clr_json_node_set_expected(const clr_json_node *node, const char *wanted, clrec_error *error);
#define clr_json_node_expected(node, wanted, error) \
    (clr_json_node_set_expected(node, wanted, error), clr_failure(CLREC_BAD_INPUT))

/* Requires an object with no keys but these, which end with NULL. `what` is like "a step". */
CLR_CHECKED clrec_status clr_json_node_check_keys(const clr_json_node *node, const char *what,
                                                  const char *const *keys, clrec_error *error);

/* Requires a list, or an object, of at most `max_count` entries. An absent one has none. */
CLR_CHECKED clrec_status clr_json_node_list(const clr_json_node *node, size_t max_count,
                                            size_t *count, clrec_error *error);
CLR_CHECKED clrec_status clr_json_node_object(const clr_json_node *node, size_t max_count,
                                              size_t *count, clrec_error *error);

/* A row of a table that maps the strings allowed for a key to constants. */
typedef struct clr_enum_name {
    const char *name; /* NULL ends a table, of at most 32 */
    unsigned value;
} clr_enum_name;

/* Looks the node's string up in the table. If the node is absent, *value stays as it is. */
CLR_CHECKED clrec_status clr_json_node_enum(const clr_json_node *node, const clr_enum_name *words,
                                            unsigned *value, clrec_error *error);

/* The first name of a value, or NULL. */
const char *clr_enum_name_of(const clr_enum_name *words, unsigned value);

/* Appends `; did you mean "x"?`, or else `; <listing> a, b, c` if there are any. */
void clr_suggest(clr_text *out, const char *word, const char *const *known, size_t count,
                 const char *listing);

#endif
