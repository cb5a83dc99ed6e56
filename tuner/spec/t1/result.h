/*
 * What translating a T1 file gives: a spec, and the settings that a spec has no place for. The
 * files of this folder fill it in, and spec.c copies it into a clr_spec.
 */
#ifndef CLR_TUNER_SPEC_T1_RESULT_H
#define CLR_TUNER_SPEC_T1_RESULT_H

#include <jansson.h>
#include <stdint.h>

typedef struct clr_t1_result {
    json_t *spec;       /* in this project's own format */
    char *not_runnable; /* why the file can be counted but not run, or NULL */
    /* The file's search settings. NULL or 0 where it has none. */
    const char *strategy;
    uint64_t budget;
    double budget_fraction, time_limit_s;
} clr_t1_result;

#endif
