/*
 * The part of a merge that concerns range tunings. A selector and its records were fitted together,
 * so of two for one range, one wins whole: that of the later source or list, or else the faster.
 * merge.c joins every selector first, then the records, and last removes those of the losers.
 */
#ifndef CLR_MANAGE_MERGE_MERGE_SELECTOR_H
#define CLR_MANAGE_MERGE_MERGE_SELECTOR_H

#include "records/store/selector_file.h"

/* Leaves the better of the two stores' selectors at `path` in `out`. */
CLR_CHECKED clrec_status clr_merge_selector(clr_store *out, clr_store *in, const char *path,
                                            clrec_error *error);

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
