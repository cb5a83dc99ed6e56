/*
 * Merges stores into one, for `clrecords merge`: records, trials, sources and binaries. This is how
 * the results of shards and of other machines are combined.
 *
 * The result must not depend on the order of the stores, or on how often one is merged. A file is
 * written before any that names it, so the output is a valid store even if the merge is
 * interrupted.
 */
#ifndef CLR_MANAGE_MERGE_MERGE_H
#define CLR_MANAGE_MERGE_MERGE_H

#include "manage/merge/merge_record.h"

/* Damaged files are reported to `sink` and are not copied. */
CLR_CHECKED clrec_status clr_merge(clr_store *out, clr_store *const *ins, size_t count,
                                   const clr_damage_sink *sink, clr_merge_counts *counts,
                                   clrec_error *error);

#endif
