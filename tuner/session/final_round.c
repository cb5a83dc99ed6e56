#include "tuner/session/final_round.h"

void clr_final_round_clear(clr_final_round *final)
{
    for (size_t i = 0; i < final->count; i++)
        clr_finalist_clear(&final->finalists[i]);
    clr_record_clear(&final->record);
    json_decref(final->notes);
    *final = (clr_final_round){0};
}
