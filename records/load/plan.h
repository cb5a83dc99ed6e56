/*
 * A plan (clrec_plan in the public header) is an operation loaded on a device and ready to launch.
 * This header gives the project's own programs a view of its insides, for `clrecords run` and the
 * like. The plan owns everything that the getters return.
 */
#ifndef CLR_RECORDS_LOAD_PLAN_H
#define CLR_RECORDS_LOAD_PLAN_H

#include "clrecords/clrecords.h"
#include "records/op/launch.h"
#include "records/store/record.h"

/* clrec_plan_create for a shape as the command line gives it: an object, or NULL. */
CLR_CHECKED clrec_status clr_plan_create(clrec_store *store, cl_context context,
                                         cl_device_id device, const char *name, const json_t *shape,
                                         const clrec_options *options, clrec_plan **plan,
                                         clrec_error *error);

/* These last until the plan is reshaped. The plan no longer reads the env: callers may change it.
 */
const clr_launch *clr_plan_launch(const clrec_plan *plan);
clr_env *clr_plan_env(const clrec_plan *plan);
const clr_record *clr_plan_record(const clrec_plan *plan);
cl_program clr_plan_program(const clrec_plan *plan);
const clr_binary *clr_plan_unverified_binary(const clrec_plan *plan); /* or NULL */

clr_store *clr_plan_store(const clrec_plan *plan);

#endif
