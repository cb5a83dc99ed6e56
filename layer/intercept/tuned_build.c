#include "layer/intercept/tuned_build.h"

#include <stdlib.h>

void clr_tuned_build_destroy(clr_tuned_build *tuned)
{
    while (tuned) {
        clr_tuned_build *next = tuned->next;
        for (size_t i = 0; i < tuned->count; i++) {
            clrec_plan_destroy(tuned->rules[i].plan);
            if (tuned->rules[i].last_run)
                clr_driver.clReleaseEvent(tuned->rules[i].last_run);
        }
        free(tuned);
        tuned = next;
    }
}
