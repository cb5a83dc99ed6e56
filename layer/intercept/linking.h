/*
 * Hooks on clCompileProgram and clLinkProgram. A linked program is described by one source, which
 * is its units joined (joined_source.h), and is then captured, learned and loaded like any other.
 *
 * To save the compiling, a unit that the store knows to compile is not given to the driver. It is
 * compiled late if the link is not in the store, or if the application asks for its binary.
 */
#ifndef CLR_LAYER_INTERCEPT_LINKING_H
#define CLR_LAYER_INTERCEPT_LINKING_H

#include "layer/intercept/objects.h"

void clr_linking_hooks(cl_icd_dispatch *hooks);

#endif
