/* Joining stores. The result does not depend on the order or on how often one was merged. */
#ifndef CLR_MANAGE_MERGE_MERGE_H
#define CLR_MANAGE_MERGE_MERGE_H

#include "manage/merge/merge_record.h"

/* Damage goes to `sink` and is not copied. `out` is a sound store at every moment. */
CLR_CHECKED clrec_status clr_merge(clr_store *out, clr_store *const *ins, size_t count,
                                   const clr_damage_sink *sink, clr_merge_counts *counts,
                                   clrec_error *error);

#endif
