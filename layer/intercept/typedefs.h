/*
 * Finds the type behind a name in a kernel's signature, such as CLBlast's `real` or a struct, so
 * that a captured floating-point output is compared with a tolerance. spec_writer.c calls this.
 *
 * The compiler is asked the questions of support/source/type_probe.h, at the cost of one more build
 * of the program for typedefs and one for structs. The source gets an empty kernel for each
 * question, whose required work-group size is the answer. Nothing is launched.
 */
#ifndef CLR_LAYER_INTERCEPT_TYPEDEFS_H
#define CLR_LAYER_INTERCEPT_TYPEDEFS_H

#include "layer/intercept/objects.h"
#include "records/op/type.h"

/*
 * The type, or for a pointer its element type, as a spec writes it: a new value, or NULL if it is
 * unknown. Locks the program.
 */
json_t *clr_type_resolve(clr_program *program, const char *type_name);

#endif
