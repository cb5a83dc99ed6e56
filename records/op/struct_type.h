/*
 * Reads a spec's {"struct": [[name, type], [name, type, count], ...]} and lays it out as OpenCL C
 * does: each member is aligned to its own size, a vector of three counts as four, and the whole is
 * padded to its most aligned member. The argument reader and the reader of data files call it.
 */
#ifndef CLR_RECORDS_OP_STRUCT_TYPE_H
#define CLR_RECORDS_OP_STRUCT_TYPE_H

#include "records/op/json_node.h"
#include "records/op/type.h"

/* The type's fields lie in `arena`. An error begins with the JSON path. */
CLR_CHECKED clrec_status clr_struct_type_read(const clr_json_node *node, clr_arena *arena,
                                              clr_type *type, clrec_error *error);

#endif
