/*
 * Finds the OpenCL type behind a typedef in a kernel's signature, such as CLBlast's `real`, so that
 * a captured floating-point output is compared with a tolerance. spec_writer.c calls this.
 *
 * Drivers report a typedef by its own name, and its meaning can depend on any macro. So the
 * compiler is asked, at the cost of one more build of the program: the source gets an empty kernel
 * for each such name, whose required work-group size encodes the answer. Nothing is launched.
 */
#ifndef CLR_LAYER_INTERCEPT_TYPEDEFS_H
#define CLR_LAYER_INTERCEPT_TYPEDEFS_H

#include "layer/intercept/objects.h"
#include "records/op/type.h"

/* Gives the type, or for a pointer its element type. False for a struct. Locks the program. */
bool clr_type_resolve(clr_program *program, const char *type_name, clr_type *type);

#endif
