/*
 * The part of a merge that concerns range tunings. A selector and its records were fitted together,
 * so of two for one range, one wins whole: that of the later source, the one whose records all
 * still serve, that of the later list, or else the faster. merge.c reviews a name's records, joins
 * its selectors, then the records, and last removes those of the losers.
 */
#ifndef CLR_MANAGE_MERGE_MERGE_SELECTOR_H
#define CLR_MANAGE_MERGE_MERGE_SELECTOR_H

#include "records/store/selector_file.h"

/* Stores it unless `out` has a better one. `incoming` has the reviewed records of its name. */
CLR_CHECKED clrec_status clr_merge_selector(clr_store *out, const clr_selector *selector,
                                            const clr_record_list *incoming, clrec_error *error);

/*
 * Clears *wanted if the incoming record belongs to a selector that has lost. Otherwise removes any
 * loser's record from its place, however fast that was.
 */
CLR_CHECKED clrec_status clr_merge_make_way(clr_store *out, const clr_record *record, bool *wanted,
                                            clrec_error *error);

/* Removes the records of `name` that their range's selector does not name. */
CLR_CHECKED clrec_status clr_merge_drop_orphans(clr_store *out, const char *name,
                                                clrec_error *error);

#endif
