/*
 * Finds a spec's type for a type that a driver reports only by name, for capture and `cltuner
 * init`. Its meaning can depend on any macro, so the compiler is asked: this module writes the
 * questions as constants, and the caller builds them after the source and reads their values.
 *
 * A type is given only if the compiler confirms it, down to each member's offset. When memory runs
 * out or the questions do not build, the types stay unknown.
 */
#ifndef CLR_SUPPORT_SOURCE_TYPE_PROBE_H
#define CLR_SUPPORT_SOURCE_TYPE_PROBE_H

#include <jansson.h>
#include <stdbool.h>

/*
 * `questions` declares the constants clr_answer_0 to clr_answer_<count - 1>, each from 0 to 127.
 * Stores their values in `answers`, or returns false.
 */
typedef bool (*clr_type_asker)(void *context, const char *questions, size_t count, int *answers);

/* `types` has names as keys. Each null that is a scalar or a vector becomes "float4" or the like.
 */
void clr_probe_numeric_types(json_t *types, clr_type_asker ask, void *context);

/*
 * Likewise gives each null that is a struct its {"struct": [...]}, if a spec can describe it. None
 * of them may be a number. Nothing is asked unless `source` seems to define one.
 */
void clr_probe_struct_types(const char *source, json_t *types, clr_type_asker ask, void *context);

/* The size of one of those structs, or 0 for any other value. */
size_t clr_struct_type_bytes(json_t *type);

#endif
