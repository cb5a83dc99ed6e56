/*
 * Works out a GPU's vendor, architecture and possible lane widths from its recorded names and IDs.
 * hw.json, the device list and lanes.h use the result. What cannot be recognised is left unknown. A
 * new vendor is a row of VENDORS in family.c.
 */
#ifndef CLR_PROBE_FACTS_FAMILY_H
#define CLR_PROBE_FACTS_FAMILY_H

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_family {
    const char *vendor;    /* hw.json's vendor_family; "other" for every CPU */
    char architecture[32]; /* empty if unknown */
    /* Its possible lane widths are the powers of two in this range. 0 if unknown. */
    unsigned narrowest, widest;
    bool counts_wgps; /* the driver's compute units are AMD's work-group processors */
} clr_family;

clr_family clr_family_of(const json_t *device);

/* An AMD GPU's target number, or the first of its generation, such as 0x1030; or else 0. */
long clr_amd_generation(const json_t *device);

/* The part of clr_family_of that knows AMD's many names. */
void clr_family_of_amd(const json_t *device, clr_family *family);

#endif
