/* The variants of an operation that meet its constraints, for one shape and one device. */
#ifndef CLR_SPACE_SPACE_H
#define CLR_SPACE_SPACE_H

#include "records/op/launch.h"
#include "tuner/space/domain.h"

typedef struct clr_space clr_space;

/*
 * With `limits`, variants that break one are left out too. The axes are the operation's parameters,
 * in order. `op` must outlive the space. An empty space is no failure.
 */
CLR_CHECKED clrec_status clr_space_create(const clr_op *op, const json_t *shape, const json_t *hw,
                                          const clr_limits *limits, clr_space **space,
                                          clrec_error *error);
void clr_space_destroy(clr_space *space);

const clr_domain *clr_space_domain(const clr_space *space);

/* For an empty space, appends which constraint or limit emptied it. */
void clr_space_why_empty(clr_space *space, clr_text *why);

#endif
