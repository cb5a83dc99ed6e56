/*
 * Which targets can be built for on this machine, and what a GPU of each is like. The compilers are
 * looked for at run time, in a sandbox, so the caller must not have loaded a driver.
 */
#ifndef CLR_TUNER_OFFLINE_TARGETS_H
#define CLR_TUNER_OFFLINE_TARGETS_H

#include "records/device/target.h"

/*
 * A new array of {"name", "found", "version", "targets", "error"}, one for each compiler that needs
 * no device; or only for the one called `name`, unless that is NULL.
 */
json_t *clr_offline_compilers(const char *name);

/* Fails unless the compiler is here and has the target. *version, if asked for, is a new string. */
CLR_CHECKED clrec_status clr_offline_compiler_check(const char *name, const clr_target *target,
                                                    json_t **version, clrec_error *error);

/* Reads the first `length` characters of what a user typed. */
CLR_CHECKED clrec_status clr_target_read(const char *text, size_t length, clr_target *target,
                                         clrec_error *error);

/* A new hw.json with what all GPUs of the target have in common. The rest is null. */
json_t *clr_target_hw(const clr_target *target);

#endif
