/*
 * Builds stores without running the tuner, for the library's tests and its benchmark. A test
 * chooses the records and binaries itself. Any failure here aborts.
 */
#ifndef CLR_TESTS_UNIT_LIBRARY_FIXTURE_H
#define CLR_TESTS_UNIT_LIBRARY_FIXTURE_H

#include "clrecords/clrecords.h"
#include "records/store/record.h"

typedef struct fixture {
    char folder[64]; /* private; removed at the end */
    char path[80];   /* of the store, in the folder */
    clr_store *files;
    clr_op *op;
    int64_t record_count;
} fixture;

/* JSON written with ' for ". */
json_t *fixture_json(const char *text);

void fixture_must(clrec_status status, const clrec_error *error);

/* Makes an empty store for one operation, from a spec and, separately, its source. */
void fixture_open(fixture *f, const char *spec, const char *source);
void fixture_close(fixture *f);

/* Removes a folder with all that is in it. */
void fixture_remove(const char *path);

/* A record that is not stored yet and has no binaries. `hw` may be NULL. */
clr_record fixture_record(fixture *f, const clr_identity *identity, const char *shape,
                          const char *params, const char *hw);

/* Builds the record's variant on the device, and appends the driver's binary to `out`. */
void fixture_compile(const fixture *f, const clr_record *record, cl_context context,
                     cl_device_id device, clr_text *out);

/* Stores the bytes as made by the record's device and driver, and lists them in the record. */
void fixture_add_binary(fixture *f, clr_record *record, clr_binary_kind kind,
                        const clr_text *bytes);

/* Stores the record and clears it. */
void fixture_publish(fixture *f, clr_record *record);

/* All of the above, for a record with one native binary. */
void fixture_tune(fixture *f, cl_context context, cl_device_id device, const char *shape,
                  const char *params);

/* Appends a bundle of the whole store. */
void fixture_bundle(fixture *f, clr_text *out);

#endif
