/*
 * Reads a file of hints: variants that were fast on some device at some shape, as
 * schemas/hints.schema.json describes them. The spec loader reads the file that a spec names, and
 * the commands those of --hints.
 *
 * In memory, hints are a JSON array of the files' *entries*, each for one device and shape. Only
 * their form is checked here. They come from strangers and outlive the spec that they were made
 * for, so nothing may assume that their parameters exist or that their variants are valid.
 */
#ifndef CLR_TUNER_HINTS_FILE_H
#define CLR_TUNER_HINTS_FILE_H

#include "records/base/text.h"

#include <jansson.h>

/*
 * Appends a file's entries to the array. `bytes` is overwritten, and `path` is for messages. A
 * mistake is CLREC_BAD_INPUT with its line and column, and appends nothing.
 */
CLR_CHECKED clrec_status clr_hints_parse(const char *path, clr_text *bytes, json_t *entries,
                                         clrec_error *error);

/* The same for each file in the array `paths`, which may be NULL. */
CLR_CHECKED clrec_status clr_hints_read(const json_t *paths, json_t *entries, clrec_error *error);

#endif
