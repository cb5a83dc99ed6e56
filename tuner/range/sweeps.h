/*
 * Decides which cells of the table to time, and sends them to the finals worker a binary at a time.
 * Every row is timed at a few cheap shapes. From wherever it comes near the best it spreads to the
 * neighbouring shapes, so the device's time goes to the cells that could change the selector. Large
 * shapes are reached step by step, and one that would take too long is left to the formulas.
 */
#ifndef CLR_TUNER_RANGE_SWEEPS_H
#define CLR_TUNER_RANGE_SWEEPS_H

#include "tuner/range/state.h"

/* Keeps the worker supplied. False if it has nothing to do and nothing is worth timing. */
bool clr_range_sweep(clr_range_tuning *tuning);

/* Has every program looked into again, after the table has changed. */
void clr_range_unsettle(clr_range_tuning *tuning);

/* Submits one cell that is valid, whatever its neighbours say. */
void clr_range_sweep_cell(clr_range_tuning *tuning, size_t row, size_t column);

#endif
