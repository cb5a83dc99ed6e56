/* New points for the shortlist: random ones, and relatives of the fastest and the most promising.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_BREED_H
#define CLR_TUNER_SEARCH_MODEL_BREED_H

#include "tuner/search/model/shortlist.h"

typedef struct clr_breeder {
    const clr_visited_set *visited;
    const clr_features *features;
    const clr_timed_points *results; /* sorted, and not empty, whenever it breeds */
    clr_shortlist *shortlist;
    clr_random random;
} clr_breeder;

/* Offers up to a block of points that may be tried, and has them rated. */
void clr_breed(clr_breeder *breeder);

#endif
