/* New points for the shortlist: random ones, and relatives of the fastest and the most promising.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_GENERATOR_H
#define CLR_TUNER_SEARCH_MODEL_GENERATOR_H

#include "tuner/search/model/acquisition.h"

typedef struct clr_point_generator {
    const clr_visited_set *visited;
    const clr_features *features;
    const clr_timed_points *results; /* sorted, and not empty, whenever it breeds */
    clr_acquisition *acquisition;
    clr_random random;
} clr_point_generator;

/* Offers up to a block of points that may be tried, and has them rated. */
void clr_generate_points(clr_point_generator *generator);

#endif
