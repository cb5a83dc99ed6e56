/*
 * Runs an application under the layer, and summarises what the layer logged. `cltuner capture` and
 * `clrecords exec` call this, in the order open, run, summary, close. Unlike layer/intercept it
 * runs in our own programs. The application must behave as if it were started directly: signals are
 * passed on to it, and its exit status becomes the command's.
 */
#ifndef CLR_LAYER_RUNNER_RUNNER_H
#define CLR_LAYER_RUNNER_RUNNER_H

#include "layer/runner/capture_state.h"
#include "records/base/json.h"

/* A zeroed struct can be closed. */
typedef struct clr_layer_runner {
    char *folder; /* private and temporary */
    char *log_path, *capture_state_path;
    clr_capture_state *capture_state; /* NULL without clr_layer_runner_add_capture_state */
    int exit_code;  /* as a shell gives it: 128 plus the signal if the application was killed */
    int signal;     /* that killed it, or 0 */
    json_t *events; /* the log's lines, once it has ended */
} clr_layer_runner;

/*
 * Puts the layer into this process's environment, for the application to inherit. It is preloaded
 * (preload.h) if `preload` is set, or the system's OpenCL library has no layers.
 */
CLR_CHECKED clrec_status clr_layer_runner_open(clr_layer_runner *runner, bool preload,
                                               clrec_error *error);

/* Makes the layer capture. The caller then fills in the folder, patterns and caps. */
CLR_CHECKED clrec_status clr_layer_runner_add_capture_state(clr_layer_runner *runner,
                                                            clrec_error *error);

/*
 * Runs the command line `words` to its end. With `keep_stdout` its output goes to stderr, which
 * leaves stdout for our JSON. If it cannot be started this fails, with `exit_code` 126 or 127.
 */
CLR_CHECKED clrec_status clr_layer_runner_run(clr_layer_runner *runner, char *const *words,
                                              bool keep_stdout, clrec_error *error);

/* Whether any process of the application loaded the layer. */
bool clr_layer_runner_was_loaded(const clr_layer_runner *runner);
void clr_layer_runner_close(clr_layer_runner *runner);

/* The absolute path of one of our libraries, found from this program's own. The caller frees it. */
CLR_CHECKED clrec_status clr_layer_path(const char *file, char **path, clrec_error *error);

/* Why a program may not have loaded the layer. */
#define CLR_NOT_LOADED_ADVICE                                                                  \
    "the program never loaded the layer. It made no OpenCL call, cleared its environment, or " \
    "brings a loader of its own that has no layers: try --preload"

/* The layer's first advice on a build that failed, or NULL. */
const char *clr_layer_runner_hint(const clr_layer_runner *runner);

/* What `cltuner capture --json` and `clrecords exec --json` print, once the application has ended.
 */
json_t *clr_capture_summary(const clr_layer_runner *runner);
json_t *clr_exec_summary(const clr_layer_runner *runner);

/* Saves each spec's time in the program beside it, for `cltuner tune FOLDER`. */
CLR_CHECKED clrec_status clr_capture_save_profiles(const json_t *summary, clrec_error *error);

/* Writes a summary to a file. */
CLR_CHECKED clrec_status clr_summary_save(const json_t *summary, const char *path,
                                          clrec_error *error);

#endif
