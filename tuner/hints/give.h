/*
 * Gives entries of hints (file.h) to a search, for a tuning and for a replay.
 *
 * A hinted variant need not be in the searched space: its lists depend on the device and the shape,
 * and the spec may have been edited since. So each is moved to the nearest point of the space, or
 * dropped if that is far. The search only ever sees its own points, and tries only the valid ones.
 */
#ifndef CLR_TUNER_HINTS_GIVE_H
#define CLR_TUNER_HINTS_GIVE_H

#include "tuner/hints/nearest.h"
#include "tuner/search/search.h"

/* The search's sources from this number on are for entries. The earlier ones are the caller's. */
enum { CLR_FIRST_ENTRY_SOURCE = 16 };

/*
 * Gives the nearest entries that have a valid point, and returns how many. With `here` NULL, all
 * are equally near.
 */
size_t clr_hints_give(const json_t *entries, const clr_hint_place *here, const clr_domain *domain,
                      clr_search *search);

/* Whether a search of this space would get some variant of the entry. */
bool clr_hints_entry_fits(const json_t *entry, const clr_domain *domain);

#endif
