/*
 * A *donor* is a record whose parameters a build for a target borrows. This ranks the records of
 * one shape by how like the target their devices are, for rebuild.c.
 */
#ifndef CLR_TUNER_OFFLINE_DONOR_H
#define CLR_TUNER_OFFLINE_DONOR_H

#include "records/device/target.h"
#include "records/store/record.h"

typedef struct clr_donor {
    const clr_record *record;
    long distance; /* 0 for a device of the target itself */
    clr_text ptx;  /* its stored PTX, if the target can take that; owned */
} clr_donor;

clr_donor clr_donor_of(clr_store *store, const clr_record *record, const clr_target *target);

/* For qsort: the most similar first. */
int clr_donor_compare(const void *left, const void *right);

/* A new hw.json for the target, with the donor's values where the target does not tell them. */
json_t *clr_donor_hw(const clr_donor *donor, const clr_target *target);

#endif
