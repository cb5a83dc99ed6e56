/*
 * Selectors in a store. Each is one file, at a path that follows from its name, model and range,
 * and is written after the records that it names. Those records have the range in their notes.
 * Release 1 does not look in this folder, and takes them for ordinary records, which they are.
 */
#ifndef CLR_RECORDS_STORE_SELECTOR_FILE_H
#define CLR_RECORDS_STORE_SELECTOR_FILE_H

#include "records/select/selector.h"
#include "records/store/layout.h"

#define CLR_TYPE_SELECTOR "selector"

clr_path clr_selector_path(const json_t *body);

/* Checks that it parses and belongs at that path. It is left empty after a failure. */
CLR_CHECKED clrec_status clr_selector_read(clr_store *store, const char *path,
                                           clr_selector *selector, clrec_error *error);

/* Replaces any of the same name, model and range. */
CLR_CHECKED clrec_status clr_store_put_selector(clr_store *store, const json_t *body,
                                                clrec_error *error);

typedef struct clr_selector_list {
    clr_selector *items;
    size_t count;
} clr_selector_list;

/* As clr_store_list_records. A model needs a name. */
CLR_CHECKED clrec_status clr_store_list_selectors(clr_store *store, const char *name,
                                                  const clr_digest *model_key,
                                                  const clr_damage_sink *sink,
                                                  clr_selector_list *list, clrec_error *error);
void clr_selector_list_clear(clr_selector_list *list);

/* The range whose tuning made the record, or NULL for one of a single shape. */
const json_t *clr_record_range(const clr_record *record);

/* The path of one variant's record. */
clr_path clr_selector_record_path(const clr_selector *selector, size_t variant);

/* Whether the record is the one that the variant stands for, and has not been replaced since. */
bool clr_selector_variant_is(const clr_selector *selector, size_t variant,
                             const clr_record *record);

/* Whether it comes from a range tuning whose selector has been replaced by one without it. */
bool clr_record_is_orphan(clr_store *store, const clr_record *record);

#endif
