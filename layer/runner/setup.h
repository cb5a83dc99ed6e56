/*
 * Sets up a clr_layer_runner for one of the layer's two uses: capturing a program's launches, or
 * serving its builds from a store. `cltuner capture` and `clrecords exec` call one of these and
 * then clr_layer_runner_run. Both change this process's environment, which is how the program's
 * layer gets its settings. Close the runner afterwards, also after a failure.
 */
#ifndef CLR_LAYER_RUNNER_SETUP_H
#define CLR_LAYER_RUNNER_SETUP_H

#include "layer/runner/runner.h"

typedef struct clr_capture_options {
    const char *folder;               /* for the specs, sources and data; made if need be */
    const json_t *kernels, *excluded; /* arrays of patterns for kernels' names, or NULL */
    uint64_t max_bytes, max_specs_per_kernel;
    bool preload; /* see clr_layer_runner_open */
} clr_capture_options;

CLR_CHECKED clrec_status clr_layer_runner_open_capture(clr_layer_runner *runner,
                                                       const clr_capture_options *options,
                                                       clrec_error *error);

typedef struct clr_exec_options {
    const char *folder; /* the store */
    bool learn;         /* the store is made if need be, and gets what the program has to compile */
    bool tuned;         /* apply tuned local sizes and replacements */
    bool preload;       /* see clr_layer_runner_open */
} clr_exec_options;

CLR_CHECKED clrec_status clr_layer_runner_open_exec(clr_layer_runner *runner,
                                                    const clr_exec_options *options,
                                                    clrec_error *error);

#endif
