/*
 * What a program was compiled from, kept so that it can be linked. linking.c makes units and may
 * put off their compilation, which must be done before the driver is asked to link one or for its
 * binary. The program hooks call this too. Every function needs the program locked.
 */
#ifndef CLR_LAYER_INTERCEPT_UNIT_H
#define CLR_LAYER_INTERCEPT_UNIT_H

#include "layer/intercept/objects.h"

/* A compiled object, or a library of them. */
struct clr_unit {
    json_t *parts;     /* as clr_joined_source_make takes them, or NULL */
    clrec_error error; /* why `parts` is NULL */
    int64_t compile_ns;
    /* The clCompileProgram call. */
    clr_build call;
    json_t *headers;  /* their texts, by name */
    json_t *deferred; /* the stored metadata, while the driver has yet to compile */
};

/* Has the driver do a compilation that was put off. */
void clr_unit_compile_now(clr_program *program);

/* Answers clGetProgramBuildInfo for a compilation that was put off. False to leave it be. */
bool clr_unit_build_info(clr_program *program, cl_program_build_info name, size_t capacity,
                         void *value, size_t *size_ret, cl_int *code);

/* Forgets what the program was compiled from. */
void clr_unit_clear(clr_program *program);

#endif
