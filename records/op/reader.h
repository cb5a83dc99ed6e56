/*
 * The state and the functions that the parts of clr_op_parse share (op.c, reader.c and read_*.c).
 * Private to this folder. Each clr_read_* function checks one part of a document, allocates from
 * the operation's arena, and on failure fills reader->error, starting with the JSON path.
 */
#ifndef CLR_RECORDS_OP_READER_H
#define CLR_RECORDS_OP_READER_H

#include "records/op/json_node.h"
#include "records/op/op.h"

enum {
    CLR_MAX_SHAPE_NAMES = 256,
    CLR_MAX_PARAMS = 256,
    CLR_MAX_HW_NAMES = 64,
    CLR_MAX_ENTRIES = 4096, /* defines, constraints, arguments, steps, options and starts */
    CLR_MAX_VALUES = 100000 /* in a parameter's written list */
};

/* What an expression may read besides the shape and hw.*. */
typedef enum clr_reads { CLR_READS_SHAPE, CLR_READS_PARAMS, CLR_READS_INDEX } clr_reads;

typedef struct clr_reader {
    clr_op *op;
    clrec_error *error;
    const clr_json_node *root;
    const char **hw_names;     /* op->hw_names, with room for CLR_MAX_HW_NAMES */
    const char **hw_locations; /* likewise */
    size_t index_slot;         /* the first slot that `i` was given, or SIZE_MAX */
    clr_reads reads;           /* of the expression being compiled */
} clr_reader;

/*
 * Compiles a number or an expression. If the node is absent, that is an error which says that
 * `wanted` is missing, or with a NULL `wanted` *expr is NULL.
 */
CLR_CHECKED clrec_status clr_read_expr(clr_reader *reader, const clr_json_node *node,
                                       clr_reads reads, const char *wanted, const clr_expr **expr);

/* The expression `text`, whose errors belong to `node`. */
CLR_CHECKED clrec_status clr_read_text(clr_reader *reader, const clr_json_node *node,
                                       const char *text, clr_reads reads, const clr_expr **expr);

/* A list of numbers and expressions, as one expression. */
CLR_CHECKED clrec_status clr_read_expr_list(clr_reader *reader, const clr_json_node *node,
                                            const clr_expr **expr);

/* In this order, since each may use the names that those before it declare. */
CLR_CHECKED clrec_status clr_read_shape(clr_reader *reader);
CLR_CHECKED clrec_status clr_read_params(clr_reader *reader, clr_param **out);
CLR_CHECKED clrec_status clr_read_defines(clr_reader *reader);
CLR_CHECKED clrec_status clr_read_constraints(clr_reader *reader);
CLR_CHECKED clrec_status clr_read_start(clr_reader *reader);

/* Checks an object of parameters' values. If `complete`, it must have them all. */
CLR_CHECKED clrec_status clr_check_variant(clr_reader *reader, const clr_json_node *node,
                                           bool complete);

CLR_CHECKED clrec_status clr_read_args(clr_reader *reader);

/* The `fill`, `expect` and `tolerance` of a buffer or an image. */
CLR_CHECKED clrec_status clr_read_data(clr_reader *reader, const clr_json_node *node, clr_arg *arg);
CLR_CHECKED clrec_status clr_read_tolerance(clr_reader *reader, const clr_json_node *node,
                                            const clr_expr **rtol, const clr_expr **atol);

CLR_CHECKED clrec_status clr_read_image(clr_reader *reader, const clr_json_node *node,
                                        clr_arg *arg);
CLR_CHECKED clrec_status clr_read_sampler(clr_reader *reader, const clr_json_node *node,
                                          clr_arg *arg);

/* The source, options and steps at `node`. What is left out comes from `tuned`, unless NULL. */
CLR_CHECKED clrec_status clr_read_pipeline(clr_reader *reader, const clr_json_node *node,
                                           const clr_pipeline *tuned, clr_pipeline *pipeline);

/* The index of the argument that the string at `node` names, among the first `count`. */
CLR_CHECKED clrec_status clr_read_arg_name(clr_reader *reader, const clr_json_node *node,
                                           size_t count, size_t *index);

/* Whether the expression, which may be NULL, reads a parameter. */
bool clr_reads_param(const clr_op *op, const clr_expr *expr);

clr_digest clr_pipeline_key(const clr_pipeline *pipeline);
clr_digest clr_op_key(const clr_op *op);

#endif
