/*
 * Generates untried points for the acquisition list, so that the model never has to list the space.
 * Some are random. Most are mutations and crossovers of the fastest results and of the list's best
 * points. The model strategy calls it before each proposal. Only valid points of this shard are
 * offered.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_GENERATOR_H
#define CLR_TUNER_SEARCH_MODEL_GENERATOR_H

#include "tuner/search/model/acquisition.h"

typedef struct clr_point_generator {
    const clr_visited_set *visited;
    const clr_features *features;
    const clr_timed_points *results; /* must be sorted and not empty when points are generated */
    clr_acquisition *acquisition;
    clr_random random;
} clr_point_generator;

/* Offers up to CLR_LANES new points to the acquisition list, and has them scored. */
void clr_generate_points(clr_point_generator *generator);

#endif
