/*
 * Reads the OpenCL source that TVM generates for a module, for `cltuner build`. TVM compiles one
 * program for each `// Function: NAME` line. The text is split exactly as TVM's runtime splits it,
 * since the binaries built from it are handed back to TVM (manage/export/tvm.c).
 */
#ifndef CLR_TUNER_SPEC_TVM_MODULE_H
#define CLR_TUNER_SPEC_TVM_MODULE_H

#include "tuner/spec/spec.h"

/*
 * Gives a spec for each kernel, named after it, with exactly the text that TVM compiles and no
 * options. A spec has no arguments and no real work sizes, so `not_runnable` is set. Its
 * description is the SHA-256 of the file, which belongs in its record's notes as "module". The
 * caller clears each spec and frees the array.
 */
CLR_CHECKED clrec_status clr_tvm_module_load(const char *path, clr_spec **specs, size_t *count,
                                             clrec_error *error);

#endif
