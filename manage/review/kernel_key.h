/*
 * Tells whether two versions of a spec run the same kernels in the same way, however they check
 * them. A variant that one version shows to be wrong is then wrong in the other too, so a tighter
 * tolerance or a corrected reference reaches the records that were made before it. Journals keep
 * this key: never change what is hashed.
 */
#ifndef CLR_MANAGE_REVIEW_KERNEL_KEY_H
#define CLR_MANAGE_REVIEW_KERNEL_KEY_H

#include "records/op/op.h"

/*
 * Covers the options, defines, launches and arguments, and the source without its comments and
 * without the kernels that no step launches. It leaves out test data, references and tolerances.
 */
clr_digest clr_kernel_key(const clr_op *op);

#endif
