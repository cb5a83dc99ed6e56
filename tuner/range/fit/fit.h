/*
 * Makes a selector of a table's kept rows, and tells what it chooses. The choice goes through the
 * library's own ranking, so the reported loss is that of the selector as it is stored.
 */
#ifndef CLR_TUNER_RANGE_FIT_FIT_H
#define CLR_TUNER_RANGE_FIT_FIT_H

#include "records/select/selector.h"
#include "tuner/range/fit/table.h"

/* A zeroed struct is empty. */
typedef struct clr_fitted_selector {
    clr_selector selector; /* each variant's "shape" is an empty object, for the caller to fill */
    size_t *rows;          /* of each variant */
    size_t *choices;       /* the variant for each used column, or SIZE_MAX if none serves it */
} clr_fitted_selector;

/*
 * The kept rows must have no unknown cell in a used column. Rows that no leaf names lose `is_kept`,
 * except `general`, which becomes the first variant, and any that alone serves some shape.
 */
void clr_selector_fit(clr_range_table *table, size_t general, const json_t *range,
                      uint32_t compute_units, clr_fitted_selector *fitted);
void clr_fitted_selector_clear(clr_fitted_selector *fitted);

#endif
