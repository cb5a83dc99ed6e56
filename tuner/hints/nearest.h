/*
 * Decides which entries of hints (file.h) lie nearest to the device and the shape at hand. A search
 * trusts the near ones most, and `build` and `compile` take their variants first.
 *
 * A *distance* counts doublings of the shape's variables, plus a fixed amount for another device.
 * The order is this device, its vendor's others, suggestions that nobody measured (an author writes
 * those for devices that have no measurements), and then other vendors' devices.
 */
#ifndef CLR_TUNER_HINTS_NEAREST_H
#define CLR_TUNER_HINTS_NEAREST_H

#include <jansson.h>

/* Where a search runs, or where a hint was measured. What is unknown is NULL. */
typedef struct clr_hint_place {
    const char *device, *vendor;
    const json_t *shape;
} clr_hint_place;

typedef struct clr_near_entry {
    const json_t *entry;
    double distance;
    size_t index; /* in the array of entries */
} clr_near_entry;

/* The place of a shape on the device that a hw.json describes. It borrows from both. */
clr_hint_place clr_hint_place_on(const json_t *hw, const json_t *shape);

double clr_hint_distance(const clr_hint_place *here, const clr_hint_place *hinted);

/* A new array with an item for each entry, the nearest first. Both may be NULL. */
clr_near_entry *clr_hints_nearest(const json_t *entries, const clr_hint_place *here);

/* A new JSON array of an entry's parameter objects, the best first. */
json_t *clr_hint_entry_variants(const json_t *entry);

/*
 * A new JSON array of all entries' parameter objects: from the nearest entry on, or with `here`
 * NULL in the order of their files.
 */
json_t *clr_hinted_variants(const json_t *entries, const clr_hint_place *here);

#endif
