/*
 * Finds the kernels in an outline and reads their arguments' names, types and address spaces,
 * through macros and typedefs. draft.c turns these into a spec's "args". Like the outline, this is
 * a guess: a type that it does not know becomes "bytes".
 */
#ifndef CLR_TUNER_SPEC_DRAFT_SIGNATURE_H
#define CLR_TUNER_SPEC_DRAFT_SIGNATURE_H

#include "tuner/spec/draft/outline.h"

/* Where a kernel lies in the outline, as indexes of tokens. */
typedef struct clr_signature {
    size_t first; /* where its attributes may begin */
    size_t name;
    size_t body, end; /* its braces */
} clr_signature;

/* Finds the next kernel with a body after `kernel`, which is zeroed to begin with. */
bool clr_signature_next(const clr_outline *outline, clr_signature *kernel);

typedef struct clr_declared_arg {
    const char *name;
    char type[32]; /* a spec's name for it, or "bytes" */
    bool pointer, local, constant;
    const char *access; /* "in", "out" or "inout", from its qualifiers or its use in the body */
} clr_declared_arg;

/* Reads the argument at *at and moves past it. Start at kernel->name + 2. False after the last. */
bool clr_signature_next_arg(const clr_outline *outline, const clr_signature *kernel, size_t *at,
                            clr_declared_arg *declared);

#endif
