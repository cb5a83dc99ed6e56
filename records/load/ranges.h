/*
 * The selectors of one name on one model, as look-ups use them. choose.c asks here which range a
 * shape belongs to, and in which order to try that range's records. A selector is read once, and
 * each of its records when it is first needed, so that ranking a new shape soon reads no file and
 * allocates nothing. No driver is called.
 */
#ifndef CLR_RECORDS_LOAD_RANGES_H
#define CLR_RECORDS_LOAD_RANGES_H

#include "records/load/candidate.h"
#include "records/store/selector_file.h"

typedef struct clr_tuned_range {
    const clr_selector *selector;
    struct clr_range_member *members; /* one for each of its variants */
    clr_value *slots;
    clr_arena scratch, shape_arena;
} clr_tuned_range;

/* A zeroed struct has read nothing yet. It must be cleared before the look-up's `ops`. */
typedef struct clr_tuned_ranges {
    bool listed;
    clr_selector_list selectors;
    clr_tuned_range *items;
} clr_tuned_ranges;

/*
 * Finds the nearest range of this device's model that `shape` has every variable of, or NULL. Of
 * several that hold it, the one of the latest source wins, and then the narrowest.
 */
CLR_CHECKED clrec_status clr_tuned_range_find(const clr_lookup *lookup, const json_t *shape,
                                              const clr_damage_sink *sink, clr_tuned_range **range,
                                              bool *inside, clrec_error *error);

/* As clr_selector_rank. A variant whose record is gone or has other defines is left out. */
CLR_CHECKED clrec_status clr_tuned_range_rank(clr_tuned_range *range, const clr_lookup *lookup,
                                              const json_t *shape, const clr_damage_sink *sink,
                                              bool all, clr_ranked_variant *ranked, size_t *count,
                                              clrec_error *error);

/* The record of a variant that has been ranked. */
const clr_record *clr_tuned_range_record(const clr_tuned_range *range, size_t variant);

void clr_tuned_ranges_clear(clr_tuned_ranges *ranges);

#endif
