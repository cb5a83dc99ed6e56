/*
 * The interface between a search and what it searches. A spec's space (space.h) and a table of
 * recorded times (tuner/replay) both implement it, so strategies know neither.
 *
 * An *axis* is a parameter with its list of values. A *point* is an array with one entry for each
 * axis: the index of its value. Those indexes hold only for one domain, so points are stored and
 * compared across runs as names and values (clr_domain_params).
 */
#ifndef CLR_TUNER_SPACE_DOMAIN_H
#define CLR_TUNER_SPACE_DOMAIN_H

#include "records/base/random.h"
#include "records/expr/value.h"

typedef struct clr_axis {
    const char *name;
    const clr_value *values; /* in the spec's order, each once */
    uint32_t count;
} clr_axis;

typedef struct clr_domain {
    const clr_axis *axes;
    size_t axis_count;  /* may be 0: there is then one point */
    double total;       /* points, valid or not */
    double valid;       /* exact up to 2^53 */
    uint64_t indexable; /* `valid` exactly, or 0 if `at` cannot be used */

    void *context;
    bool (*contains)(void *context, const uint32_t *point);
    /* Gives the valid point with this number, which must be under `indexable`. */
    void (*at)(void *context, uint64_t index, uint32_t *point);
    /* Draws a valid point uniformly. False if none can be found. */
    bool (*sample)(void *context, clr_random *random, uint32_t *point);

    bool estimated; /* `valid` comes from a random sample; `indexable` is then 0 */
} clr_domain;

/*
 * How many numbers clr_domain_point_at takes: one for each valid point if the domain can number
 * those, else one for each of at most `max_total` points, valid or not. Otherwise 0.
 */
uint64_t clr_domain_numbered(const clr_domain *domain, double max_total);

/* Gives the point with this number. False if it is not valid. */
bool clr_domain_point_at(const clr_domain *domain, uint64_t index, uint32_t *point);

/* Gives the index of a value. False, with *index unchanged, if the axis lacks it. */
bool clr_axis_find(const clr_axis *axis, const clr_value *value, uint32_t *index);

/* The point as a new object of names and values. NULL if memory ran out. */
json_t *clr_domain_params(const clr_domain *domain, const uint32_t *point);

/*
 * Finds the point for such an object. False if a name or a value is not on the axes. The point need
 * not be valid.
 */
bool clr_domain_point(const clr_domain *domain, const json_t *params, uint32_t *point);

#endif
