/*
 * hw.json's "matrix", "matrix_vias" and "usable_local_mem_bytes". They are worked out from its
 * other keys, so that a file from release 1 and a target without a device get them too. An entry
 * starts unproven, and one whose tile fails leaves both "matrix" and "matrix_vias".
 */
#ifndef CLR_PROBE_FACTS_MATRIX_H
#define CLR_PROBE_FACTS_MATRIX_H

#include <jansson.h>
#include <stdbool.h>

/* Adds those of the three keys that `hw` lacks. */
void clr_matrix_complete(json_t *hw);

/* Whether specs see that name. A user may have taken it out of "matrix_vias". */
bool clr_matrix_offers(const json_t *hw, const char *via);

/* Notes what came of multiplying a tile: its entry is proven, or else it is removed. */
void clr_matrix_set_proven(json_t *hw, const char *via, bool proven);

#endif
