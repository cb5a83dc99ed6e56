/*
 * The state and helpers that the parts of the T1 translation share: t1.c (parameters, search and
 * source), sizes.c (work sizes) and arguments.c. Nothing outside this folder includes it.
 *
 * T1 has two dialects. KTT's gives GlobalSize and LocalSize. Kernel Tuner's gives ProblemSize and
 * GridDiv, and has defaults of its own.
 */
#ifndef CLR_TUNER_SPEC_T1_TRANSLATOR_H
#define CLR_TUNER_SPEC_T1_TRANSLATOR_H

#include "records/op/json_node.h"
#include "support/source/source_root.h"
#include "support/text/user_json.h"
#include "tuner/spec/t1/result.h"

typedef struct clr_t1 {
    const clr_source_root *source_root;
    clr_user_json *file;
    clr_t1_result *result;
    json_t *out;                 /* short for result->spec */
    const clr_json_node *kernel; /* KernelSpecification */
    /* Kernel Tuner's dialect: an expression for each of ProblemSize. Empty for KTT's. */
    json_t *problem_size;
    clrec_error *error;
} clr_t1;

/* Records that the spec's place which `format` prints, such as "args[2]", came from `origin`. */
void clr_t1_origin(clr_t1 *t1, const clr_json_node *origin, const char *format, ...)
    CLR_PRINTF(3, 4);

/* Marks the file as one that can be counted but not run. Only the first reason is kept. */
void clr_t1_cannot_run(clr_t1 *t1, const clr_json_node *place, const char *format, ...)
    CLR_PRINTF(3, 4);

/*
 * Requires an object. T1 allows any further key, so only one that misspells an absent one of
 * `keys`, which end with NULL, or that belongs in another object, is refused.
 */
CLR_CHECKED clrec_status clr_t1_keys(clr_t1 *t1, const clr_json_node *place,
                                     const char *const *keys);

/*
 * Appends the size at `place` as one term of a spec's expression. In a `shared` size, which all
 * variants have in common, a parameter stands for its list of values or for the largest of them.
 */
CLR_CHECKED clrec_status clr_t1_size(clr_t1 *t1, const clr_json_node *place, bool shared,
                                     clr_text *out);

/* Sets `global` and `local`. `groups` says that GlobalSize counts work-groups. */
CLR_CHECKED clrec_status clr_t1_geometry(clr_t1 *t1, bool groups);
CLR_CHECKED clrec_status clr_t1_arguments(clr_t1 *t1);

#endif
