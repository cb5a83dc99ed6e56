/*
 * Runs a variant under Oclgrind, which sees what a right result can hide: races, uninitialised
 * values and accesses outside an array. The session's audit calls it.
 *
 * Oclgrind runs on this machine, wherever the device is, in a pool of its own. So its crashes and
 * time limits are handled like any driver's. Whatever goes wrong with it is no fault of a variant.
 */
#ifndef CLR_TUNER_AUDIT_SIMULATOR_H
#define CLR_TUNER_AUDIT_SIMULATOR_H

#include "records/op/launch.h"
#include "tuner/audit/simulator_log.h"

/* Names the program, which is otherwise `oclgrind` on the PATH. If empty, none is used. */
#define CLR_OCLGRIND_VARIABLE "CLTUNER_OCLGRIND"

typedef struct clr_simulator clr_simulator;

/*
 * NULL if Oclgrind is not installed or does not start. `tuned` gives the operation and the device's
 * values. It, `params` and `blobs` must outlive the simulator.
 */
clr_simulator *clr_simulator_open(const clr_env *tuned, const json_t *params, const clr_text *blobs,
                                  const clr_limits *limits);

/*
 * One launch, whose processor time is added to *cpu_ns. `gave_up` is set if it could not be made,
 * or did not end in time.
 */
clr_simulator_report clr_simulator_run(clr_simulator *self, const json_t *shape, int64_t *cpu_ns);

/* Accepts NULL. */
void clr_simulator_close(clr_simulator *self);

#endif
