/*
 * Packs chosen records of a store into a bundle: one run of bytes that an application embeds and
 * opens with clr_store_open_bundle. `clrecords export` calls it. bundle_index.h has the byte
 * format.
 */
#ifndef CLR_RECORDS_STORE_BUNDLE_H
#define CLR_RECORDS_STORE_BUNDLE_H

#include "records/store/record.h"

/*
 * Appends the records with their documents, binaries and weights. The input files of their
 * self-tests go in only `with_test_data`, since they can be large, and private if captured. The
 * same records give the same bytes, in any order. Fails if anything that they name is damaged.
 */
CLR_CHECKED clrec_status clr_bundle_write(clr_store *store, const clr_record_list *records,
                                          bool with_test_data, clr_text *out, clrec_error *error);

#endif
