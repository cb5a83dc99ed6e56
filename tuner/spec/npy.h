/* NumPy's .npy files, versions 1 to 3. */
#ifndef CLR_TUNER_SPEC_NPY_H
#define CLR_TUNER_SPEC_NPY_H

#include "records/op/type.h"

bool clr_is_npy(const clr_text *file);

/*
 * Replaces the file's content with its numbers as `type`, in C order and the host's byte order. A
 * number that the type cannot hold is an error. With a NULL type only the header is removed.
 */
CLR_CHECKED clrec_status clr_npy_convert(clr_text *file, const clr_type *type, clrec_error *error);

#endif
