/*
 * Workloads and candidates, for `cltuner serve`. A *workload* is a spec without a kernel: it has
 * the arguments, their data and what is right. A *candidate* brings the source and the launches,
 * and the two together make an ordinary spec.
 *
 * A candidate can change neither the data nor what is right, so all candidates of a workload can be
 * checked against one copy of its data.
 */
#ifndef CLR_TUNER_SPEC_CANDIDATE_H
#define CLR_TUNER_SPEC_CANDIDATE_H

#include "tuner/spec/spec.h"

/* The spec gets a kernel that must not be run, and `name` unless it has one. */
CLR_CHECKED clrec_status clr_workload_spec_read(const clr_source_root *source_root,
                                                const json_t *given, const char *name,
                                                clr_spec *spec, clrec_error *error);

/* The result shares the workload's blobs, and must not outlive it. */
CLR_CHECKED clrec_status clr_candidate_spec_read(const clr_source_root *source_root,
                                                 const clr_spec *workload, const json_t *given,
                                                 clr_spec *spec, clrec_error *error);
void clr_candidate_spec_clear(clr_spec *spec);

#endif
