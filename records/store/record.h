/*
 * Records: the result of tuning. A record holds the best variant of one named operation, for one
 * shape on one model of device, and names its document and its binaries. The tuner writes records
 * and the library looks them up. Each is one file, at a path that follows from its name, model and
 * shape, and is replaced atomically.
 */
#ifndef CLR_RECORDS_STORE_RECORD_H
#define CLR_RECORDS_STORE_RECORD_H

#include "records/store/binary.h"

/* Owns a reference to each JSON member. A zeroed struct is empty. */
typedef struct clr_record {
    char name[256];
    clr_digest document; /* for clr_store_get_op */
    clr_digest op_key;
    clr_digest build_key;
    clr_identity identity; /* with the driver that timed it last */
    json_t *shape;         /* complete */
    json_t *params;
    json_t *hw;                 /* clr_env's `hw` */
    json_t *steps;              /* clr_launch_steps_json */
    int64_t time_ns, spread_ns; /* the median and half the interquartile range; 0 if never timed */
    double flops, bytes;        /* of one run; 0 if not stated */
    char checked_against[16];   /* "reference", "variant", "expect", "each_other" or "nothing" */
    /*
     * When this name, shape and model first got a record, since 1970. The earliest record gives the
     * default shape.
     */
    int64_t first_tuned_ns;
    clr_binary binaries[CLR_MAX_BINARIES]; /* in the order to try them; drivers may differ */
    size_t binary_count;
    json_t *notes; /* an object that the tuner keeps with the record, or NULL */
    /* When op_key last changed, since 1970, for merging. Set by clr_store_put_record. */
    int64_t op_since_ns;
    /* Likewise when its document was last adopted, which tells the newest spec of a name. */
    int64_t spec_since_ns;

    /* Each of the rest may be NULL. */
    json_t *checks; /* an array that names the checks that ran */
    json_t *passed; /* an array of other shapes at which the variant passed them */
    json_t *sample; /* of the right outputs, for the self-test; see records/op/output_sample.h */
    /* For the rule of records/load/serving.h. Only manage/review sets these. */
    json_t *refuted;            /* an array of the times that the variant was found wrong */
    json_t *newest_spec;        /* see records/load/newest_spec.h */
    json_t *lists_follow_shape; /* true: its own spec's lists keep it from some shapes */
    json_t *needs_compiler; /* true: its spec names a compiler, so its source is not the driver's */
    json_t *withdrawn;      /* a string that says why it does not serve even its own shape */
} clr_record;

void clr_record_clear(clr_record *record);

/* The copy shares the JSON members, and is cleared like any record. */
clr_record clr_record_copy(const clr_record *record);

/* 2 if release 1, which ignores the members that it does not know, would misuse it. Otherwise 1. */
int clr_record_format(const clr_record *record);

/* Whether an entry of `refuted` was found on that model. */
bool clr_refutation_is_on(const json_t *refutation, const clr_digest *model_key);

/*
 * Writes the record atomically, replacing any with the same name, model and shape. Store its
 * document and binaries first.
 */
CLR_CHECKED clrec_status clr_store_put_record(clr_store *store, const clr_record *record,
                                              clrec_error *error);

/* Opens one file, whatever the store's size. */
CLR_CHECKED clrec_status clr_store_get_record(clr_store *store, const char *name,
                                              const clr_digest *model_key, const json_t *shape,
                                              clr_record *record, clrec_error *error);

typedef struct clr_record_list {
    clr_record *items; /* by name, then model, then first_tuned_ns */
    size_t count;
} clr_record_list;

/*
 * `name` and `model_key` narrow what is read; either may be NULL. A damaged record goes to `sink`
 * (which may be NULL) and is left out; one of a newer format fails the call.
 */
CLR_CHECKED clrec_status clr_store_list_records(clr_store *store, const char *name,
                                                const clr_digest *model_key,
                                                const clr_damage_sink *sink, clr_record_list *list,
                                                clrec_error *error);
void clr_record_list_clear(clr_record_list *list);

/* How many records in a row, from items[first] on, have that one's name. */
size_t clr_record_list_run(const clr_record_list *list, size_t first);

/* The shape of one record. Only valid during the visit. */
typedef struct clr_stored_shape {
    const char *file; /* for clr_store_get_listed_record */
    size_t count;
    const char *const *names; /* sorted */
    const clr_value *values;
} clr_stored_shape;

typedef clrec_status (*clr_shape_visitor)(void *context, const clr_stored_shape *shape,
                                          clrec_error *error);

/* Returns true to skip a record on its file name alone (see clr_file_name_value), which is cheap.
 */
typedef bool (*clr_shape_filter)(void *context, const char *file);

/*
 * The shapes that `name` has records for on one model, in any order. A short shape of integers is
 * read from its file's name, with no allocation; only the other records are opened. `rules_out`
 * may be NULL.
 */
CLR_CHECKED clrec_status clr_store_list_shapes(clr_store *store, const char *name,
                                               const clr_digest *model_key,
                                               clr_shape_filter rules_out, clr_shape_visitor visit,
                                               void *context, const clr_damage_sink *sink,
                                               clrec_error *error);
CLR_CHECKED clrec_status clr_store_get_listed_record(clr_store *store, const char *name,
                                                     const clr_digest *model_key, const char *file,
                                                     clr_record *record, clrec_error *error);

/*
 * Locks the records of `name` against other writers, for a read-compare-replace. The system
 * releases the lock if the process dies.
 */
CLR_CHECKED clrec_status clr_store_lock(clr_store *store, const char *name, int *lock,
                                        clrec_error *error);
void clr_store_unlock(int lock);

#endif
