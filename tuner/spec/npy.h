/*
 * Reads NumPy's .npy files, versions 1 to 3, as the data of a kernel's argument. gather_data.c
 * calls it. Either byte order and Fortran order are accepted, and numbers are converted to the
 * argument's type. A number that is out of the type's range is an error, and never wraps.
 */
#ifndef CLR_TUNER_SPEC_NPY_H
#define CLR_TUNER_SPEC_NPY_H

#include "records/op/type.h"

bool clr_is_npy(const clr_text *file);

/*
 * Replaces the file's content with its numbers as `type`, in C order and the host's byte order.
 * With a NULL type only the header is removed. Messages are worded to follow the file's name.
 */
CLR_CHECKED clrec_status clr_npy_convert(clr_text *file, const clr_type *type, clrec_error *error);

#endif
