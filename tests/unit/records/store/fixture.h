/*
 * Gives each test a fresh store with one record and the files that it names, and functions to read
 * and damage those files directly.
 */
#ifndef CLR_TESTS_UNIT_RECORDS_STORE_FIXTURE_H
#define CLR_TESTS_UNIT_RECORDS_STORE_FIXTURE_H

#include "records/store/content.h"
#include "tests/support/store_tools/made_up.h"
#include "tuner/spec/spec.h"

#include <criterion/criterion.h>

#define BINARY_BYTES "device code\r\n\0with a NUL"

typedef struct fixture {
    char folder[512];
    clr_store *store;
    clr_spec spec;
    clr_record record;
    size_t damaged;
    clr_damage_sink sink; /* counts in `damaged` */
} fixture;

extern fixture the;

void set_up(void);
void tear_down(void);

/* Another record like the first. Takes the reference to `shape`. */
void put_like(const char *name, json_t *shape);

/* Reads a file directly, bypassing the store. */
clr_text file_bytes(const char *path);
void overwrite(const char *path, const void *bytes, size_t size);

#endif
