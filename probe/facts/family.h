/* Whose GPU a device is and of which generation, from its recorded answers. */
#ifndef CLR_PROBE_FACTS_FAMILY_H
#define CLR_PROBE_FACTS_FAMILY_H

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_family {
    const char *vendor;    /* hw.json's vendor_family; "other" for every CPU */
    char architecture[32]; /* empty if unknown */
    /* The powers of two from one to the other are its lane widths. 0 if unknown. */
    unsigned narrowest, widest;
    bool counts_wgps; /* the driver's compute units are AMD's work-group processors */
} clr_family;

clr_family clr_family_of(const json_t *device);

/* The part of clr_family_of that knows AMD's many names. */
void clr_family_of_amd(const json_t *device, clr_family *family);

#endif
