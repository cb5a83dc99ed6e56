/*
 * What the templates of release 1 would have said, had they needed to. Their lists only guide the
 * search, but they had no key for that, and their constraints let through shapes that mean nothing.
 * Stores keep their documents for good, so the parser recognises them by their keys and adds both.
 */
#ifndef CLR_RECORDS_OP_RELEASE1_TEMPLATES_H
#define CLR_RECORDS_OP_RELEASE1_TEMPLATES_H

#include "records/base/hash.h"

/* The constraint that the template with this op_key lacks, or NULL if it is no such template. */
const char *clr_release1_template_constraint(const clr_digest *op_key);

#endif
